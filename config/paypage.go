package config

import (
	"fmt"
	"net/netip"
)

// PayPage says where the pages for drivers and shops are served, and how much one client may ask of them.
type PayPage struct {
	// Listen is a second address, which serves these pages and nothing else. It may be empty.
	Listen string `toml:"listen"`
	// TrustedProxies are the reverse proxies whose X-Forwarded-For is believed.
	TrustedProxies []Network `toml:"trusted_proxies"`
	// RequestsPerMinute counts every request from one address, and SearchesPerMinute those that look for a car.
	RequestsPerMinute int `toml:"requests_per_minute"`
	SearchesPerMinute int `toml:"searches_per_minute"`
}

// Network is an IP address, or a range of them such as "10.0.0.0/8".
type Network string

// Prefix returns the addresses that the network stands for.
func (n Network) Prefix() (netip.Prefix, error) {
	if address, err := netip.ParseAddr(string(n)); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	prefix, err := netip.ParsePrefix(string(n))
	if err != nil {
		return prefix, fmt.Errorf(`%.70q is not an IP address or a range, such as "127.0.0.1" or "10.0.0.0/8"`, n)
	}
	return prefix, nil
}

func (p *PayPage) check(r *report, at key) {
	if p.Listen != "" {
		r.check(at.dot("listen"), checkAddress(p.Listen))
	}
	for i, network := range p.TrustedProxies {
		prefix, err := network.Prefix()
		if r.check(at.dot("trusted_proxies").item(i), err); prefix.Bits() == 0 {
			r.add(at.dot("trusted_proxies").item(i), "would believe anyone about their address; name only your own proxies")
		}
	}
	between(r, at.dot("requests_per_minute"), p.RequestsPerMinute, 1, 1_000_000)
	between(r, at.dot("searches_per_minute"), p.SearchesPerMinute, 1, 1_000_000)
}
