package config

// Credentials are how a client and a server know each other.
type Credentials struct {
	Username     string `toml:"username"`
	PasswordFile string `toml:"password_file"`
	// CAFile holds the authorities to trust in place of the system's.
	CAFile string `toml:"ca_file"`
	// CertFile and KeyFile are a client certificate.
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

func (c *Credentials) hasCertificates() bool { return c.CAFile+c.CertFile+c.KeyFile != "" }

func (c *Credentials) check(r *report, at key) {
	if c.CertFile != "" && c.KeyFile == "" {
		r.add(at.dot("key_file"), "is required with cert_file")
	}
	if c.KeyFile != "" && c.CertFile == "" {
		r.add(at.dot("cert_file"), "is required with key_file")
	}
	if c.PasswordFile != "" && c.Username == "" {
		r.add(at.dot("username"), "is required with password_file")
	}
	for _, path := range []*string{&c.PasswordFile, &c.CAFile, &c.CertFile, &c.KeyFile} {
		r.path(path)
	}
}
