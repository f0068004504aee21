package policy_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func TestACarGetsTheFirstClassThatItFits(t *testing.T) {
	p, err := policy.Parse("lot.toml", []byte(`lot = "a"
version = 1
currency = "CNY"
time_zone = "Asia/Shanghai"
tariff = [
  { fee = 1 },
  { name = "trailer", plates = ["*挂", "c*"], fee = 3 },
  { name = "coach", lanes = ["coach-in"], like = "trailer", times = 2 },
]`))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		plate      plate.Plate
		lane, want string
	}{
		{"京A12345", "in", "standard"}, {"京A1234挂", "in", "trailer"}, {"京A1234挂", "coach-in", "trailer"},
		{"京A12345", "coach-in", "coach"}, {"CODE12345", "in", "standard"}, {"", "coach-in", "coach"},
	} {
		if got := p.ClassOf(test.plate, test.lane).Tariff.Name; got != test.want {
			t.Errorf("%q in lane %s gets %s, want %s", test.plate, test.lane, got, test.want)
		}
	}
}
