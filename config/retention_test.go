package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestRetention(t *testing.T) {
	for keys, want := range map[string]string{
		"":                                  "{0 0}",
		"plate_days = 90":                   "{90 90}",
		"picture_days = 7":                  "{0 7}",
		"plate_days = 0":                    "leave the key out for no limit",
		"plate_days = '90d'":                "must be a whole number",
		"plate_days = 7\npicture_days = 30": "cannot be kept for longer than plate_days",
	} {
		lot, err := config.ParseLot("lot.toml", []byte("lot = 'a'\nversion = 1\ncurrency = 'EUR'\ntime_zone = 'UTC'\nprovider = 'p'\n[retention]\n"+keys))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(lot.Retention)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", keys, got, want)
		}
	}
}
