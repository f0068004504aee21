package pricelist_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/pricelist"
)

func TestASearchFindsChangesThatTheUsualEntriesMiss(t *testing.T) {
	lot := func(holiday, keys string) *policy.Policy {
		p, err := policy.Parse("lot.toml", []byte(`lot = "a"
version = 1
currency = "EUR"
time_zone = "UTC"
holidays = ["`+holiday+`"]
[[tariff]]
steps = [{ every = "1h", price = "2.00" }]
`+keys+`
[[tariff.band]]
name = "cheap"
hours = ["wed 18:00-20:00", "hol 00:00-24:00"]
fee = "1.00"`))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	now, was := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC), lot("2026-12-25", "")
	for name, c := range map[string]struct {
		is   *policy.Policy
		want bool
	}{
		"nothing": {lot("2026-12-25", ""), false}, "a holiday": {lot("2026-12-26", ""), true}, "a band's edge": {lot("2026-12-25", "cut_units = true"), true},
	} {
		if usual := pricelist.Difference(was, c.is, pricelist.Entries(now, time.UTC)); len(usual.Samples) > 0 {
			t.Errorf("%s shows at the usual entries:\n%v", name, usual)
		}
		if found := pricelist.Search(was, c.is, now); len(found.Samples) > 0 != c.want {
			t.Errorf("%s:\n%v", name, found)
		}
	}
}
