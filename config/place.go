package config

import (
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"strconv"
)

// path makes a relative path relative to the file that names it. An empty path stays empty.
func (r *report) path(path *string) {
	if *path != "" && !filepath.IsAbs(*path) {
		*path = filepath.Join(filepath.Dir(r.file), *path)
	}
}

// requiredPath is path for a key that cannot be blank.
func (r *report) requiredPath(k key, path *string) {
	if *path == "" {
		r.add(k, "needs a path")
	}
	r.path(path)
}

func checkAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf(`%.70q is not a host and a port, such as "127.0.0.1:8080"`, address)
	}
	return nil
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
