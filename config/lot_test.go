package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/bounds"
)

const plainLot = `lot = "central"
version = 1
currency = "CNY"
time_zone = "Asia/Shanghai"
leave_within = "15m"
when_offline = "release"
[[tariff]]
name = "standard"
free = "0s"
steps = [{ every = "1h", price = "5.00" }]
`

func TestALotFileAndItsDefaults(t *testing.T) {
	want := &config.Lot{
		ID: "central", Name: "central", Version: 1, Currency: "CNY", TimeZone: "Asia/Shanghai",
		LeaveWithin: 15 * time.Minute, WhenOffline: config.OfflineRelease, ReleaseAfter: 20 * time.Second,
		Remedies:   config.Remedies{WhenNoEntry: "staff", WhenUnreadable: "staff", WhenAmbiguous: "staff", WhenFull: "refuse"},
		Unattended: config.Remedies{WhenNoEntry: "release", WhenUnreadable: "release", WhenAmbiguous: "release", WhenFull: "refuse"},
		Attended:   []config.Hours{"00:00-24:00"}, StaffWait: 5 * time.Minute, StaleAfter: 14 * 24 * time.Hour, Language: "en", Passback: "soft",
		Bays:    config.Bays{MaxPerBooking: 4, MaxPerClient: 8, HoldFor: 15 * time.Minute, CloseBefore: 5 * time.Minute, EarlyEntry: 30 * time.Minute},
		Tariffs: []config.Tariff{{Name: "standard", Steps: []config.Step{{Every: time.Hour, Price: "5.00"}}}},
	}
	least := strings.NewReplacer("leave_within", "#", "when_offline", "#", "name", "#", "free", "#").Replace(plainLot)
	for _, text := range []string{plainLot, least} {
		if got, err := config.ParseLot("f", []byte(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%v\n%s", err, cmp.Diff(want, got))
		}
	}
}

func TestLotFileFaults(t *testing.T) {
	const step = `{ every = "1h", price = "5.00" }`
	expectEachMistake(t, config.ParseLot, plainLot, []mistake{
		{"version = 1", "", "f: version: is required"},
		{"= 1", "= 0", "f:2: version: 0 is out of range"},
		{"= 1", "= 1.5", "f:2: version: must be a whole number"},
		{"= 1", "= 1\nversion = 2", "f:3: version: not valid TOML"},
		{"= 1", "= 1\n# a = b\rc", "f:3: not valid TOML"},
		{"= 1", "= 1\nname = '" + strings.Repeat("n", 101) + "'", "f:3: name: is over the limit of 100"},
		{`"CNY"`, "CNY", "f:3: currency: not valid TOML"},
		{"CNY", "RMB", `f:3: currency: "RMB" is not an ISO 4217 code`},
		{"CNY", "", `f:3: currency: "" is not an ISO 4217 code`},
		{"Asia/Shanghai", "Asia/Beijing", "f:4: time_zone:"},
		{"Asia/Shanghai", "Local", "f:4: time_zone:"},
		{"15m", "15 minutes", `f:5: leave_within: "15 minutes" is not a duration`},
		{"15m", "-15m", "f:5: leave_within: -15m0s is out of range"},
		{"release", "open", `f:6: when_offline: "open" is not one of "release", "hold"`},
		{"[[", "release_up_to = ''\n[[", `f:7: release_up_to: "" is not a price`},
		{"[[", "release_after = '1h'\n[[", "f:7: release_after: 1h0m0s is out of range"},
		{"[[", "passback = 'strict'\n[[", `f:7: passback: "strict" is not one of "soft", "hard"`},
		{"[[", "pay_url = 'pay.example.com'\n[[", `f:7: pay_url: "pay.example.com" is not a site's address`},
		{"[[", "pay_url = 'https://a:b@pay.example.com/?x'\n[[", "f:7: pay_url:"},
		{"[[", "validation = [{ id = 'cafe' }]\n[[", "f:7: validation[1]: needs exactly one of time, percent and amount"},
		{"[[", "validation = [{ id = 'cafe', time = '1h', percent = 5 }]\n[[", "f:7: validation[1]: needs exactly one"},
		{"[[", "validation = [{ id = 'cafe', percent = 101 }]\n[[", "f:7: validation[1].percent: 101 is out of range"},
		{"[[", "validation = [{ id = 'a', amount = 1 }, { id = 'a', amount = 2 }]\n[[", "f:7: validation[2].id:"},
		{"[[tariff]]", "[tariff]", "f:7: tariff: must be a list"},
		{"[[tariff]]", "[[tariff]]\nname = 'a'\nfee = 1\n[[tariff]]", "f:10: tariff[2]: needs plates or lanes"},
		{"free", "fre", `f:9: tariff[1].fre: unknown key; the nearest known key is "free"`},
		{step, "", "f:10: tariff[1].steps: a tariff has 1 to 100 steps"},
		{step, strings.Repeat(step+",", 101), "f:10: tariff[1].steps: a tariff has 1 to 100 steps"},
		{"[[tariff]]", "[[tariff]]\ncaps = [{ per = 'stay', amounts = [60, 80] }]", "f:8: tariff[1].caps[1].amounts: a cap for the stay has one amount"},
		{"1h", "0s", "f:10: tariff[1].steps[1].every: 0s is out of range"},
		{step, step + ",\n" + step, "f:10: tariff[1].steps[1].for: every step but the last"},
		{step, "{ every = '1h', price = 1, for = '90m' },\n" + step, "f:10: tariff[1].steps[1].for: 1h30m0s is not a whole number"},
		{step, "\n{ every = '1h', price = 1, for = '1h' }", "f:11: tariff[1].steps[1].for: the last step lasts for ever"},
		{`"5.00"`, "-5", `f:10: tariff[1].steps[1].price: "-5" is not a price`},
		{`"5.00"`, "nan", "f:10: tariff[1].steps[1].price:"},
	})
}

func TestPrices(t *testing.T) {
	const refused = -1
	for _, test := range []struct {
		price    config.Price
		currency string
		want     int64
	}{
		{"5", "CNY", 500}, {"5.5", "CNY", 550}, {" 0.29 ", "USD", 29}, {"0", "EUR", 0}, {"100.00", "JPY", 100},
		{"1.250", "KWD", 1250}, {"10000000", "EUR", bounds.MaxPrice},
		{"10000000.01", "EUR", refused}, {"5.001", "CNY", refused}, {"100.5", "JPY", refused}, {"1.000", "JPY", refused},
		{"1.500", "EUR", refused}, {"5,00", "EUR", refused}, {"¥5", "CNY", refused}, {"1e3", "CNY", refused}, {"5", "", refused},
	} {
		if got, err := test.price.Minor(test.currency); (err != nil) != (test.want == refused) || err == nil && got != test.want {
			t.Errorf("%q in %s gave %d, %v", test.price, test.currency, got, err)
		}
	}
}
