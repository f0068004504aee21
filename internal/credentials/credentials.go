// Package credentials reads the files that config.Credentials names. Errors begin with the key at fault.
package credentials

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/secret"
)

// Load returns the TLS settings, and the password, which is empty if there is none.
func Load(c config.Credentials) (settings *tls.Config, password string, err error) {
	settings = &tls.Config{MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		authorities, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, "", fmt.Errorf("ca_file: %w", err)
		}
		settings.RootCAs = x509.NewCertPool()
		if !settings.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, "", fmt.Errorf("ca_file: %s holds no PEM certificate", c.CAFile)
		}
	}
	if c.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, "", fmt.Errorf("cert_file and key_file: %w", err)
		}
		settings.Certificates = []tls.Certificate{certificate}
	}
	if c.PasswordFile != "" {
		if password, err = secret.Read(c.PasswordFile); err != nil {
			return nil, "", fmt.Errorf("password_file: %w", err)
		}
	}
	return settings, password, nil
}
