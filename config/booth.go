package config

// Booth says how the booth page is served to other computers, which it is only where the lot has Staff.
type Booth struct {
	HTTPS
	// TrustedProxies are believed about who their clients are.
	TrustedProxies []Network `toml:"trusted_proxies"`
	// PublicMetrics lets other computers read /metrics without signing in.
	PublicMetrics bool `toml:"public_metrics"`
}

func (b *Booth) check(r *report, at key) {
	b.HTTPS.check(r, at)
	checkProxies(r, at.dot("trusted_proxies"), b.TrustedProxies)
}
