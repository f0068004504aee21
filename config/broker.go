package config

import (
	"net/url"
	"slices"
)

// Broker says how to reach an MQTT broker.
type Broker struct {
	// URL is tcp://host:port, or tls://host:port for TLS.
	URL          string `toml:"broker"`
	Username     string `toml:"username"`
	PasswordFile string `toml:"password_file"`
	// CAFile holds the authorities to trust in place of the system's.
	CAFile string `toml:"ca_file"`
	// CertFile and KeyFile are a client certificate.
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

var (
	plainSchemes = []string{"tcp", "mqtt"}
	tlsSchemes   = []string{"tls", "ssl", "mqtts"}
)

func (b *Broker) check(r *report, at key) {
	// The URL is never quoted back, since it may hold a password.
	address, err := url.Parse(b.URL)
	switch {
	case err != nil, !slices.Contains(slices.Concat(plainSchemes, tlsSchemes), address.Scheme),
		address.Hostname() == "", checkAddress(address.Host) != nil:
		r.add(at.dot("broker"), `must look like "tcp://host:1883", or "tls://host:8883" for TLS`)
	case address.User != nil:
		r.add(at.dot("broker"), "must not hold credentials: use username and password_file")
	case slices.Contains(plainSchemes, address.Scheme) && b.CAFile+b.CertFile+b.KeyFile != "":
		r.add(at.dot("broker"), `must start with "tls://", or the certificates would go unused`)
	}
	if b.CertFile != "" && b.KeyFile == "" {
		r.add(at.dot("key_file"), "is required with cert_file")
	}
	if b.KeyFile != "" && b.CertFile == "" {
		r.add(at.dot("cert_file"), "is required with key_file")
	}
	if b.PasswordFile != "" && b.Username == "" {
		r.add(at.dot("username"), "is required with password_file")
	}
	for _, path := range []*string{&b.PasswordFile, &b.CAFile, &b.CertFile, &b.KeyFile} {
		r.path(path)
	}
}
