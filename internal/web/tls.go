package web

import (
	"crypto/tls"
	"net"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/credentials"
)

// Certificate reads a server's certificate and key. Its errors begin with the key at fault.
func Certificate(certFile, keyFile string) (*tls.Config, error) {
	settings, _, err := credentials.Load(config.Credentials{CertFile: certFile, KeyFile: keyFile})
	return settings, err
}

// Secure makes a listener speak HTTPS, unless certFile is empty. The files are
// read for each connection, so they can be renewed while the program runs.
func Secure(listener net.Listener, certFile, keyFile string) net.Listener {
	if certFile == "" {
		return listener
	}
	return tls.NewListener(listener, &tls.Config{
		MinVersion:         tls.VersionTLS12,
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return Certificate(certFile, keyFile) },
	})
}
