package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sys/unix"
)

const (
	connectTimeout = 10 * time.Second
	// deadAfter is how long the server's computer may acknowledge nothing. Left to itself, Linux waits a quarter of an hour.
	// After a failover, a replica would have its lots back long before its queries gave up on the old server.
	deadAfter = 10 * time.Second
)

func postgresSettings(url string) (*pgx.ConnConfig, error) {
	settings, err := pgx.ParseConfig(url)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("database.url: %w", unread)
	} else if err != nil {
		// The driver's error can quote the password.
		return nil, errors.New(`database.url must look like "postgres://user:password@host:5432/name?sslmode=require", with options that PostgreSQL knows, and %-escapes for signs in the password`)
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = connectTimeout
	}
	probes := net.KeepAliveConfig{Enable: true, Idle: deadAfter / 2, Interval: time.Second}
	settings.DialFunc = (&net.Dialer{Timeout: settings.ConnectTimeout, KeepAliveConfig: probes, Control: limitSilence}).DialContext
	return settings, nil
}

func limitSilence(network, _ string, socket syscall.RawConn) error {
	if !strings.HasPrefix(network, "tcp") {
		return nil
	}
	var refused error
	err := socket.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(deadAfter.Milliseconds()))
	})
	return errors.Join(err, refused)
}
