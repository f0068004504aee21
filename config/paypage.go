package config

// PayPage says where the pages for drivers and shops are served, and how much one client may ask of them.
type PayPage struct {
	// Listen is a second address, which serves these pages and nothing else. It may be empty.
	Listen string `toml:"listen"`
	HTTPS
	// RequestsPerMinute counts every request from one address, and SearchesPerMinute those that look for a car.
	RequestsPerMinute int `toml:"requests_per_minute"`
	SearchesPerMinute int `toml:"searches_per_minute"`
}

func (p *PayPage) check(r *report, at key) {
	if p.Listen != "" {
		r.check(at.dot("listen"), checkAddress(p.Listen))
	}
	p.HTTPS.check(r, at)
	if p.Listen == "" && p.CertFile != "" {
		r.add(at.dot("cert_file"), "is for pay_page.listen, which is not set")
	}
	between(r, at.dot("requests_per_minute"), p.RequestsPerMinute, 1, 1_000_000)
	between(r, at.dot("searches_per_minute"), p.SearchesPerMinute, 1, 1_000_000)
}
