package config

import (
	"fmt"
	"net/netip"
)

// HTTPS is a server's certificate chain and key, in PEM. Without them it speaks plain HTTP.
type HTTPS struct {
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

func (h *HTTPS) check(r *report, at key) {
	files := Credentials{CertFile: h.CertFile, KeyFile: h.KeyFile}
	files.check(r, at)
	h.CertFile, h.KeyFile = files.CertFile, files.KeyFile
}

// Network is an IP address, or a range of them such as "10.0.0.0/8".
type Network string

// Contains reports whether the network is valid, and has the address.
func (n Network) Contains(address netip.Addr) bool {
	prefix, err := n.prefix()
	return err == nil && prefix.Contains(address)
}

func (n Network) prefix() (netip.Prefix, error) {
	if address, err := netip.ParseAddr(string(n)); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	prefix, err := netip.ParsePrefix(string(n))
	if err != nil {
		return prefix, fmt.Errorf(`%.70q is not an IP address or a range, such as "127.0.0.1" or "10.0.0.0/8"`, n)
	}
	return prefix, nil
}

func checkProxies(r *report, at key, proxies []Network) {
	for i, network := range proxies {
		prefix, err := network.prefix()
		if r.check(at.item(i), err); prefix.Bits() == 0 {
			r.add(at.item(i), "would believe anyone about their address; name only your own proxies")
		}
	}
}
