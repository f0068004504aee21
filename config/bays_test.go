package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestBays(t *testing.T) {
	const head = "lot = \"a\"\nversion = 1\ncurrency = \"EUR\"\ntime_zone = \"UTC\"\n"
	const priced = head + "tariff = [{ name = \"t\", steps = [{ every = \"1h\", price = \"1.00\" }] }]\n"
	for text, want := range map[string]string{
		priced:                              "{4 8 15m0s 5m0s 30m0s}",
		priced + "bays.max_per_booking = 6": "{6 12 15m0s 5m0s 30m0s}",
		priced + "[bays]\nmax_per_client = 4\nhold_for = \"2s\"\nclose_before = \"0s\"\nearly_entry = \"0s\"": "{4 4 2s 0s 0s}",
		priced + "bays.max_per_booking = 0":               "bays.max_per_booking",
		priced + "bays.max_per_client = 3":                "bays.max_per_client",
		priced + "bays.hold_for = \"0s\"":                 "bays.hold_for",
		priced + "bays.early_entry = \"25h\"":             "bays.early_entry",
		head + "provider = \"p\"\nbays.hold_for = \"1m\"": "a provider runs its own lot",
	} {
		lot, err := config.ParseLot("lot.toml", []byte(text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(lot.Bays)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\ngave %s, want %s", text, got, want)
		}
	}
}
