package config

import (
	"net/url"
	"slices"
)

// Broker says how to reach an MQTT broker.
type Broker struct {
	// URL is tcp://host:port, or tls://host:port for TLS.
	URL string `toml:"broker"`
	Credentials
}

var (
	plainSchemes = []string{"tcp", "mqtt"}
	tlsSchemes   = []string{"tls", "ssl", "mqtts"}
)

// Secure reports whether the URL asks for TLS.
func (b *Broker) Secure() bool {
	address, err := url.Parse(b.URL)
	return err == nil && slices.Contains(tlsSchemes, address.Scheme)
}

func (b *Broker) check(r *report, at key) {
	// The URL is never quoted back, since it may hold a password.
	address, err := url.Parse(b.URL)
	switch {
	case err != nil, !slices.Contains(slices.Concat(plainSchemes, tlsSchemes), address.Scheme),
		address.Hostname() == "", checkAddress(address.Host) != nil:
		r.add(at.dot("broker"), `must look like "tcp://host:1883", or "tls://host:8883" for TLS`)
	case address.User != nil:
		r.add(at.dot("broker"), "must not hold credentials: use username and password_file")
	case slices.Contains(plainSchemes, address.Scheme) && b.hasCertificates():
		r.add(at.dot("broker"), `must start with "tls://", or the certificates would go unused`)
	}
	b.Credentials.check(r, at)
}
