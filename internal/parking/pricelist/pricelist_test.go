package pricelist_test

import (
	"fmt"
	"slices"
	"strings"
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

func TestASearchShowsEachChangedTariffAtLengthsThatDiffer(t *testing.T) {
	lot := func(price, free string) *policy.Policy {
		const tariff = "[[tariff]]\nname = %q\n%s\nsteps = [{ every = '1h', price = %q }]\n"
		text := "lot = 'a'\nversion = 1\ncurrency = 'CNY'\ntime_zone = 'UTC'\n" + fmt.Sprintf(tariff, "cars", "", price) +
			fmt.Sprintf(tariff, "vans", "plates = ['V*']\nfree = '"+free+"'", "9.00") + fmt.Sprintf(tariff, "buses", "plates = ['B*']", "20.00")
		p, err := policy.Parse("lot.toml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	table := pricelist.Search(lot("5.00", "10m"), lot("6.00", "12m"), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))
	found := map[string][]string{}
	for _, s := range table.Samples {
		found[s.Tariff] = append(found[s.Tariff], s.Length)
	}
	if len(found) != 2 || len(found["cars"]) == 0 || !slices.Equal(found["vans"], []string{"11m", "12m"}) || !strings.Contains(table.String(), "11m") {
		t.Fatalf("want every length of cars, and 11m and 12m of vans:\n%v", table)
	}
}
