package config

import (
	"net"
	"net/url"
	"regexp"
	"slices"

	"github.com/bojanz/currency"
)

// Checkout says where drivers are sent to pay.
type Checkout struct {
	// Driver is empty where there is no checkout.
	Driver CheckoutDriver `toml:"driver"`
	// URL is the platform's API or, for tests, what stands in for Stripe's.
	URL string `toml:"url"`
	// SecretFile holds the Standard Webhooks secret that signs calls to the platform, or Stripe's API key.
	SecretFile string `toml:"secret_file"`
	// WebhookSecretFile holds the secret with which Stripe signs its events.
	WebhookSecretFile string `toml:"webhook_secret_file"`
	// Methods are Stripe's payment method types.
	Methods []string `toml:"methods"`
	// Minimum is the least that the payment system takes, in minor units, by currency.
	Minimum map[string]int64 `toml:"minimum"`
	// TakesNoMoney must be set beside the test driver, so that one slip cannot make parking free.
	TakesNoMoney bool `toml:"takes_no_money"`
}

// CheckoutDriver names a payment system.
type CheckoutDriver string

// The drivers.
const (
	CheckoutStripe   CheckoutDriver = "stripe"
	CheckoutPlatform CheckoutDriver = "platform"
	// CheckoutTest marks an order paid at the press of a button.
	CheckoutTest CheckoutDriver = "test"
)

// slowMethods take days to say whether they have paid, which no car can wait for.
var slowMethods = []string{
	"acss_debit", "au_becs_debit", "bacs_debit", "boleto", "customer_balance", "konbini", "multibanco",
	"nz_bank_account", "oxxo", "sepa_debit", "sofort", "us_bank_account",
}

var methodPattern = regexp.MustCompile(`^[a-z0-9_]{1,64}$`)

func (c *Checkout) check(r *report, at key) {
	var takes []string
	switch c.Driver {
	case CheckoutStripe:
		takes = []string{"url", "secret_file", "webhook_secret_file", "methods", "minimum"}
		c.checkStripe(r, at)
	case CheckoutPlatform:
		takes = []string{"url", "secret_file", "minimum"}
		checkPaymentURL(r, at.dot("url"), c.URL)
		r.requiredPath(at.dot("secret_file"), &c.SecretFile)
	case CheckoutTest:
		takes = []string{"takes_no_money", "minimum"}
		if !c.TakesNoMoney {
			r.add(at.dot("takes_no_money"), "must be true with the test driver, which lets anyone mark a stay paid for nothing")
		}
	default:
		if c.Driver != "" || c.URL+c.SecretFile+c.WebhookSecretFile != "" || c.TakesNoMoney || len(c.Methods)+len(c.Minimum) > 0 {
			oneOf(r, at.dot("driver"), c.Driver, CheckoutStripe, CheckoutPlatform, CheckoutTest)
		}
		return
	}
	for _, name := range []string{"url", "secret_file", "webhook_secret_file", "methods", "takes_no_money"} {
		if r.has(at.dot(name)) && !slices.Contains(takes, name) {
			r.add(at.dot(name), "is not a setting of the %s driver", c.Driver)
		}
	}
	for code, least := range c.Minimum {
		if _, known := currency.GetDigits(code); !known {
			r.add(at.dot("minimum").dot(code), `is not an ISO 4217 code, such as "CNY" or "EUR"`)
		}
		between(r, at.dot("minimum").dot(code), least, 1, 99_999_999)
	}
}

func (c *Checkout) checkStripe(r *report, at key) {
	if c.URL != "" {
		checkPaymentURL(r, at.dot("url"), c.URL)
	}
	r.requiredPath(at.dot("secret_file"), &c.SecretFile)
	r.requiredPath(at.dot("webhook_secret_file"), &c.WebhookSecretFile)
	if len(c.Methods) == 0 {
		c.Methods = []string{"card"}
	}
	for i, method := range c.Methods {
		if !methodPattern.MatchString(method) {
			r.add(at.dot("methods").item(i), `%.70q is not a payment method type, such as "card" or "alipay"`, method)
		} else if slices.Contains(slowMethods, method) {
			r.add(at.dot("methods").item(i), "%q takes days to confirm a payment, and a car cannot wait for that", method)
		}
	}
}

// checkPaymentURL insists on TLS, since the answers are not signed and say who has paid.
func checkPaymentURL(r *report, at key, address string) {
	u, err := url.Parse(address)
	switch {
	case address == "":
		r.add(at, "is required")
	case err != nil, u.Hostname() == "", u.User != nil, u.RawQuery+u.Fragment != "", u.Scheme != "https" && u.Scheme != "http":
		r.add(at, `must look like "https://host/path"`)
	case u.Scheme == "http" && !isLoopback(net.JoinHostPort(u.Hostname(), "80")):
		r.add(at, `must start with "https://", unless it is a loopback address`)
	}
}
