package config_test

import (
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestCheckoutFaults(t *testing.T) {
	expectEachMistake(t, config.ParseCloud, `[checkout]
driver = "stripe"
secret_file = "stripe.key"
webhook_secret_file = "hook.secret"
methods = ["card"]
minimum = { EUR = 50 }
`, []mistake{
		{`"stripe"`, `"paypal"`, `f:2: checkout.driver: "paypal" is not one of`},
		{`driver = "stripe"`, "", "f:1: checkout.driver: "},
		{`webhook_secret_file = "hook.secret"`, "", "f:1: checkout.webhook_secret_file: needs a path"},
		{"card", "sepa_debit", `f:5: checkout.methods[1]: "sepa_debit" takes days`},
		{"EUR", "eur", "f:6: checkout.minimum.eur: is not an ISO 4217 code"},
		{"50 }", "50 }\ntakes_no_money = true", "f:7: checkout.takes_no_money: is not a setting of the stripe driver"},
	})
	expectEachMistake(t, config.ParseCloud, "[checkout]\ndriver = 'platform'\nurl = 'https://trade.example.com/api'\nsecret_file = 's'\n", []mistake{
		{"https", "http", `f:3: checkout.url: must start with "https://"`},
		{"//", "//me:pw@", "f:3: checkout.url: must look like"},
	})
	expectEachMistake(t, config.ParseCloud, "[checkout]\ndriver = 'test'\ntakes_no_money = true\n", []mistake{
		{"takes_no_money = true", "", "f:1: checkout.takes_no_money: must be true"},
		{"true", "true\nsecret_file = 'stripe.key'", "f:4: checkout.secret_file: is not a setting of the test driver"},
	})
}
