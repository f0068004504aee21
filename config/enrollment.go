package config

import (
	"net"
	"net/netip"
	"regexp"
	"time"
)

// Enrollment has the cloud give each gate a certificate, and the embedded broker demand one.
type Enrollment struct {
	// Host is the name or address by which gates reach this cloud. It has a port only where that is not Listen's.
	Host string `toml:"host,required"`
	// Listen is where gates enroll and renew. It speaks TLS under the cloud's own authority.
	Listen string `toml:"listen"`
	// Broker is the URL that gates are told to connect to. Empty means mqtt.broker, or the embedded broker on Host.
	Broker string `toml:"broker"`
	// ValidFor is the life of a gate's certificate, which is renewed half way through.
	ValidFor time.Duration `toml:"valid_for"`
}

const oneDay = 24 * time.Hour

var hostName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,251}[A-Za-z0-9])?$`)

func (e *Enrollment) setDefaults() {
	e.Listen = ":8884"
	e.ValidFor = 90 * oneDay
}

// HostAndPort splits Host. The port is empty where it has none.
func (e *Enrollment) HostAndPort() (host, port string) {
	if checkAddress(e.Host) != nil {
		return e.Host, ""
	}
	host, port, _ = net.SplitHostPort(e.Host)
	return host, port
}

func (e *Enrollment) check(r *report, at key, mqtt MQTT) {
	host, _ := e.HostAndPort()
	if ip, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) || ip.IsUnspecified() {
		r.add(at.dot("host"), `must be the name or address that gates reach this cloud by, such as "cloud.example.com"`)
	}
	r.check(at.dot("listen"), checkAddress(e.Listen))
	if e.ValidFor < oneDay || e.ValidFor > 3650*oneDay {
		r.add(at.dot("valid_for"), `must be from "24h" to "87600h"`)
	}
	switch told := (Broker{URL: e.Broker}); {
	case told.URL != "" && !told.Secure():
		r.add(at.dot("broker"), `must look like "tls://host:8883"`)
	case told.URL != "":
		told.check(r, at)
	case mqtt.URL != "" && !mqtt.Secure():
		r.add(at.dot("broker"), `is required, since gates need a "tls://" broker and mqtt.broker is not one`)
	}
}

// Enrolls reports whether the gate would use a certificate from "boomgate enroll", if it had one.
func (u *Uplink) Enrolls() bool { return u.URL == "" || u.Secure() && u.CertFile == "" }

func (u *Uplink) check(r *report, at key) {
	if u.URL == "" && !r.has(at.dot("broker")) && u.CertFile == "" {
		// Enrollment names the broker.
		u.Credentials.check(r, at)
		return
	}
	u.Broker.check(r, at)
}
