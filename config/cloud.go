package config

import (
	"strings"
	"time"
)

// Cloud is the cloud file.
type Cloud struct {
	DataDir string `toml:"data_dir"`
	// Listen is the HTTP API's address.
	Listen string `toml:"listen"`
	HTTPS
	// TrustedProxies are the reverse proxies whose X-Forwarded-For and X-Forwarded-Proto are believed.
	TrustedProxies []Network `toml:"trusted_proxies"`
	// PrivateMetrics keeps /metrics to those who may view all lots.
	PrivateMetrics bool `toml:"private_metrics"`
	// AdminTokenFile is made on first start if it is missing.
	AdminTokenFile string   `toml:"admin_token_file"`
	MQTT           MQTT     `toml:"mqtt"`
	Notices        Notices  `toml:"notices"`
	Database       Database `toml:"database"`
	Holds          Holds    `toml:"holds"`
	Notify         Notify   `toml:"notify"`
	Checkout       Checkout `toml:"checkout"`
	PayPage        PayPage  `toml:"pay_page"`
	// Enrollment is nil for a cloud that issues no certificates.
	Enrollment *Enrollment `toml:"enrollment"`
	Alerts     Alerts      `toml:"alerts"`
}

// MQTT names an outside broker or, where Broker.URL is empty, the embedded one's address.
type MQTT struct {
	Broker
	Listen string `toml:"listen"`
}

// Database names the ledger.
type Database struct {
	// URL is a PostgreSQL URL. Empty means SQLite in Cloud.DataDir.
	URL string `toml:"url"`
}

// Holds says where holds on bays are kept.
type Holds struct {
	// RedisURL is empty for the ledger alone.
	RedisURL string `toml:"redis_url"`
}

// ParseCloud reads a cloud file. Faults cite name, and relative paths in the
// file are resolved against its directory. The error is of type [Faults].
func ParseCloud(name string, data []byte) (*Cloud, error) {
	var cloud Cloud
	if err := parse(name, data, &cloud); err != nil {
		return nil, err
	}
	return &cloud, nil
}

func (c *Cloud) setDefaults() {
	c.DataDir = "cloud-data"
	c.Listen = "127.0.0.1:8090"
	c.AdminTokenFile = "admin.token"
	c.MQTT.Listen = "127.0.0.1:1883"
	c.Notices.SecretFile = "notices.secret"
	c.Notify.DrainWithin = 10 * time.Second
	c.Alerts = defaultAlerts
	c.PayPage = PayPage{RequestsPerMinute: 600, SearchesPerMinute: 30}
}

func (c *Cloud) check(r *report) {
	r.requiredPath("data_dir", &c.DataDir)
	r.check("listen", checkAddress(c.Listen))
	c.HTTPS.check(r, "")
	checkProxies(r, "trusted_proxies", c.TrustedProxies)
	r.requiredPath("admin_token_file", &c.AdminTokenFile)
	r.requiredPath("notices.secret_file", &c.Notices.SecretFile)
	c.MQTT.check(r, "mqtt", c.Enrollment != nil)
	if c.Enrollment != nil {
		c.Enrollment.check(r, "enrollment", c.MQTT)
	}
	if c.Notices.Kafka != nil {
		c.Notices.Kafka.check(r, "notices.kafka")
	}
	c.Notify.check(r, "notify")
	c.Alerts.check(r, "alerts")
	c.Checkout.check(r, "checkout")
	c.PayPage.check(r, "pay_page")
	if url := c.Database.URL; url != "" && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		r.add("database.url", `must start with "postgres://"; leave it out to use SQLite`)
	}
	if url := c.Holds.RedisURL; url != "" && !strings.HasPrefix(url, "redis://") && !strings.HasPrefix(url, "rediss://") {
		r.add("holds.redis_url", `must start with "redis://", or "rediss://" for TLS; leave it out to keep holds in the ledger`)
	}
}

func (m *MQTT) check(r *report, at key, enrolling bool) {
	if m.Broker != (Broker{}) {
		m.Broker.check(r, at)
		if r.has(at.dot("listen")) {
			r.add(at.dot("listen"), "is the embedded broker's address, which does not run beside an outside broker: keep one of listen and broker")
		}
		return
	}
	r.check(at.dot("listen"), checkAddress(m.Listen))
	switch {
	case enrolling && !r.has(at.dot("listen")):
		m.Listen = ":8883"
	case !enrolling && !isLoopback(m.Listen):
		r.add(at.dot("listen"), "must be a loopback address, since the embedded broker has no TLS without an [enrollment] table; add one for gates on other computers")
	}
}
