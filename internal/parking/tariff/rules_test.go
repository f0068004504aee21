package tariff_test

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// parse returns a file's last tariff as another store would have it, after its travels.
func parse(t failer, text string) *tariff.Tariff {
	t.Helper()
	lot, err := config.ParseLot("lot.toml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	all, err := tariff.Of(lot)
	if err != nil {
		t.Fatalf("%v", err)
	}
	travelled, err := tariff.Decode(all[len(all)-1].Encode())
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return travelled
}

func example(t failer, name string) string {
	text, err := os.ReadFile("../../../config/examples/tariffs/" + name + ".toml")
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(text)
}

func lotFile(currency, keys, rules string) string {
	return fmt.Sprintf("lot = 'a'\nversion = 1\ncurrency = %q\ntime_zone = 'Europe/Berlin'\n%s\n[[tariff]]\n%s", cmp.Or(currency, "EUR"), keys, rules)
}

// fee prices a stay that begins at a wall time in 2026, such as "03-02 09:00", which is a Monday.
func fee(t *testing.T, rules *tariff.Tariff, enter, length string) tariff.Quote {
	t.Helper()
	zone, zoneErr := time.LoadLocation(rules.TimeZone)
	from, fromErr := time.ParseInLocation("2006-01-02 15:04", "2026-"+enter, zone)
	stay, stayErr := time.ParseDuration(length)
	if err := cmp.Or(zoneErr, fromErr, stayErr); err != nil {
		t.Fatal(err)
	}
	return rules.Price(from, from.Add(stay))
}

type priced struct {
	enter, length string
	want          money.Amount
}

func expectFees(t *testing.T, rules *tariff.Tariff, stays []priced) {
	t.Helper()
	for _, s := range stays {
		if got := fee(t, rules, cmp.Or(s.enter, "03-02 09:00"), s.length); got.Amount != s.want {
			t.Errorf("%s from %s should cost %d:\n%v", s.length, s.enter, s.want, got)
		}
	}
}

func TestPublishedTariffs(t *testing.T) {
	for name, stays := range map[string][]priced{
		"singapore-hdb":    {{"03-02 00:00", "6h", 500}, {"", "15m", 30}, {"", "9m", 0}, {"03-02 22:00", "10h", 60 + 500 + 120}},
		"haneda":           {{"", "7h30m", 3000}, {"", "24h", 3000}, {"", "29h", 5000}, {"", "36h", 5200}, {"", "60h", 7200}},
		"hongqiao":         {{"", "20m", 0}, {"", "3h", 2500}, {"", "25h", 7000}, {"", "48h", 14000}, {"", "72h", 25000}},
		"coin-by-day":      {{"", "3h", 1800}, {"03-02 22:00", "10h", 3200}},
		"coin-rolling":     {{"", "3h", 1800}, {"03-02 20:00", "12h", 2000}},
		"coin-capped-once": {{"", "48h", 15400}},
	} {
		t.Run(name, func(t *testing.T) {
			ordinary, _, _ := strings.Cut(example(t, name), "[[tariff]]\nname = \"large\"")
			expectFees(t, parse(t, ordinary), stays)
		})
	}
	expectFees(t, parse(t, example(t, "haneda")), []priced{{"", "30m", 400}, {"", "60h", 14400}})
}

const (
	hourly = "steps = [{ every = '1h', price = 2 }]\n"
	night  = "[[tariff.band]]\nname = 'night'\nhours = ['22:00-06:00']\n"
)

func TestRules(t *testing.T) {
	for name, test := range map[string]struct {
		currency, keys, rules string
		stays                 []priced
	}{
		"free time deducted": {rules: hourly + "free = '30m'\nfree_deducted = true", stays: []priced{{"", "30m", 0}, {"", "90m", 200}, {"", "91m", 400}}},
		"a flat fee alone":   {rules: "fee = 7\nfree = '5m'", stays: []priced{{"", "5m", 0}, {"", "6m", 700}, {"", "900h", 700}}},
		"free of charge":     {rules: "fee = 0", stays: []priced{{"", "900h", 0}}},
		"a fee within a cap": {rules: hourly + "fee = 1\ncaps = [{ per = 'stay', amounts = [6] }]", stays: []priced{{"", "1h", 300}, {"", "900h", 600}}},
		"thirds of a cent add up": {rules: "steps = [{ every = '1h', price = 1, by = '1m' }]",
			stays: []priced{{"", "1m", 2}, {"", "2m", 3}, {"", "60m", 100}, {"", "600h", 60000}}},
		"rounding up":    {rules: "steps = [{ every = '1h', price = 1, by = '1m' }]\nround_to = '0.10'\nrounding = 'up'", stays: []priced{{"", "6m", 10}, {"", "7m", 20}}},
		"rounding down":  {rules: "steps = [{ every = '1h', price = 1, by = '1m' }]\nround_to = '0.50'\nrounding = 'down'", stays: []priced{{"", "59m", 50}}},
		"three decimals": {currency: "KWD", rules: "steps = [{ every = '1h', price = '0.125' }]", stays: []priced{{"", "3h", 375}}},
		"tax added":      {keys: "tax = { percent = 8.875, included = false }", rules: hourly, stays: []priced{{"", "5h", 1089}}},
		"a unit runs on at the price that it began at": {rules: hourly + night + "steps = [{ every = '1h', price = 1 }]",
			stays: []priced{{"03-02 21:30", "1h", 200}, {"03-02 21:30", "61m", 300}}},
		"a flat fee for each night": {rules: hourly + night + "fee = 3",
			stays: []priced{{"03-02 23:00", "1m", 300}, {"03-02 21:00", "10h", 700}, {"03-02 23:00", "24h", 300 + 3200 + 300}}},
		"steps start again each day": {rules: "steps = [{ every = '1h', price = 5, for = '1h' }, { every = '1h', price = 1 }]\nrestart = 'day'",
			stays: []priced{{"03-02 22:00", "4h", 1200}}},
		"steps start again in each band": {rules: "steps = [{ every = '1h', price = 5, for = '1h' }, { every = '1h', price = 1 }]\nrestart = 'band'\n" + night,
			stays: []priced{{"03-02 20:00", "5h", 1300}}},
		"caps by day and by week": {rules: hourly + "caps = [{ per = '24h', amounts = [10] }, { per = '168h', amounts = [45] }]",
			stays: []priced{{"", "96h", 4000}, {"", "168h", 4500}, {"", "170h", 4900}}},
		"weekends and holidays": {keys: "holidays = [2026-03-03, '2026-12-25']",
			rules: hourly + "[[tariff.band]]\nname = 'rest'\nhours = ['sat,sun,hol 00:00-24:00']\ncap = 3",
			stays: []priced{{"03-02 09:00", "5h", 1000}, {"03-03 09:00", "5h", 300}, {"03-06 22:00", "50h", 1000}}},
		"a holiday that no band names is its weekday": {keys: "holidays = [2026-03-03]",
			rules: hourly + "[[tariff.band]]\nname = 'peak'\nhours = ['mon-fri 08:00-18:00']\nfee = 9", stays: []priced{{"03-03 09:00", "1h", 900}}},
		"a night of 7 hours, and one of 9": {rules: hourly + night + "steps = [{ every = '1h', price = 1 }]",
			stays: []priced{{"03-28 22:00", "8h", 900}, {"10-24 22:00", "9h", 900}, {"10-24 22:00", "10h", 1100}}},
		"a day of 23 hours, and one of 25": {rules: hourly + "caps = [{ per = 'day', amounts = [10] }]",
			stays: []priced{{"03-29 00:00", "23h", 1000}, {"03-29 00:00", "24h", 1200}, {"10-25 00:00", "25h", 1000}}},
		"a band that ends in the hour that comes twice": {rules: hourly + "[[tariff.band]]\nname = 'late'\nhours = ['23:00-02:30']\nfee = 3",
			stays: []priced{{"10-24 23:00", "3h30m", 300}}},
	} {
		t.Run(name, func(t *testing.T) { expectFees(t, parse(t, lotFile(test.currency, test.keys, test.rules)), test.stays) })
	}
}

func TestABillShowsEveryRule(t *testing.T) {
	text := lotFile("", "tax = { name = 'VAT', percent = 19, included = true }", "free = '30m'\nfree_deducted = true\nround_to = 1\n"+
		hourly+"caps = [{ per = 'day', amounts = [20, 15] }]\n"+night+"cap = 5\n[[tariff]]\nname = 'van'\nplates = ['V*']\nlike = 'standard'\ntimes = 1.25")
	const want = ` 0.00 EUR  the first 30m free
38.00 EUR  19 × 1h at 2.00
16.00 EUR  night: 8 × 1h at 2.00
-6.00 EUR  capped at 20.00 in day 1
-7.00 EUR  night: capped at 5.00
-6.00 EUR  capped at 15.00 in each day from number 2
 8.75 EUR  van: 1.25 times the fee
 0.25 EUR  rounding
44.00 EUR  due
 7.03 EUR  of the fee is VAT at 19%`
	if got := fee(t, parse(t, text), "03-02 10:30", "27h30m").String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestGapsAndOverlapsAreRefusedByName(t *testing.T) {
	band := func(name, hours string) string {
		return fmt.Sprintf("[[tariff.band]]\nname = %q\nhours = [%s]\nfee = 1\n", name, hours)
	}
	for rules, want := range map[string]string{
		band("day", "'06:00-22:00'") + band("night", "'21:30-06:00'"):                          `tariff[1].band[2].hours[1]: band "night" overlaps band "day" on mon 21:30-22:00`,
		band("day", "'06:00-22:00'") + band("night", "'22:30-06:00'"):                          "tariff[1].band: no band covers mon 22:00-22:30",
		band("week", "'mon-fri 00:00-24:00'") + band("end", "'sat 00:00-24:00'"):               "no band covers sun 00:00-24:00",
		hourly + band("night", "'mon-fri 18:00-08:00'") + band("end", "'sat,sun 00:00-24:00'"): `band "end" overlaps band "night" on sat 00:00-08:00`,
		hourly + band("night", "'mon-fri 18:00-08:00'") + band("feast", "'hol 00:00-24:00'"):   `band "feast" overlaps band "night" on hol 00:00-08:00, after a mon`,
		hourly + band("a", "'08:00-09:00'") + band("a", "'10:00-11:00'"):                       `tariff[1].band[2].name: the name "a" is already used`,
		"[[tariff.band]]\nname = 'a'\nhours = ['00:00-24:00']":                                 "tariff[1].band[1].steps: is required",
		hourly + "caps = [{ per = 'week', amounts = [1] }]":                                    `tariff[1].caps[1].per: "week" is not "day", "stay" or a duration`,
		"steps = [{ every = '1h', price = 1, by = '7m' }]":                                     "tariff[1].steps[1].by: 7m0s does not divide",
		hourly + "[[tariff]]\nname = 'van'\nplates = ['V*']\nlike = 'car'":                     `tariff[2].like: there is no earlier tariff named "car"`,
		hourly + "[[tariff]]\nname = 'van'\nplates = ['V*']\nlike = 'standard'\nfree = '1h'":   "tariff[2].free: would go unused",
	} {
		if _, err := config.ParseLot("f", []byte(lotFile("", "", rules))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q from\n%s", err, want, rules)
		}
	}
}

func BenchmarkA120DayStay(b *testing.B) {
	for name, text := range map[string]string{
		"baseline of one step": lotFile("", "", hourly),
		"bands and caps": lotFile("", "holidays = [2026-04-03]", "steps = [{ every = '1h', price = 2, by = '1m', for = '2h' }, { every = '1h', price = 1 }]\n"+
			"restart = '24h'\ncaps = [{ per = 'day', amounts = [20, 15] }, { per = '168h', amounts = [90] }]\n"+night+"cap = 5\n"+
			"[[tariff.band]]\nname = 'rest'\nhours = ['sat,sun,hol 06:00-22:00']\nfee = 4"),
	} {
		rules := parse(b, text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.Price(noon, noon.Add(120*24*time.Hour))
			}
		})
	}
}

func TestCutUnitsChargeTheNextBandFromItsStart(t *testing.T) {
	const board = `restart = "band"
[[tariff.band]]
name = "day"
hours = ["08:00-18:00"]
steps = [{ every = "1h", price = "1.80", for = "1h" }, { every = "9h", price = "3.20" }]
[[tariff.band]]
name = "evening"
hours = ["18:00-08:00"]
steps = [{ every = "24h", price = "2.50" }]`
	expectFees(t, parse(t, lotFile("", "", board)), []priced{{"03-02 17:30", "50m", 180}})
	expectFees(t, parse(t, lotFile("", "", "cut_units = true\n"+board)), []priced{
		{"03-02 17:30", "30m", 180}, {"03-02 17:30", "50m", 430}, {"03-02 13:00", "7h", 750},
		// Neither midnight nor the clocks' change cuts the evening.
		{"03-28 20:00", "11h", 250}, {"03-28 20:00", "11h1m", 430},
	})
}
