package tariff_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

var (
	stepped = &tariff.Tariff{Name: "standard", Currency: "CNY", TimeZone: "UTC", Free: 15 * time.Minute, Steps: []tariff.Step{
		{Every: time.Hour, Price: 500, For: 2 * time.Hour}, {Every: 30 * time.Minute, Price: 200},
	}}
	noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

func TestPrice(t *testing.T) {
	for length, want := range map[time.Duration]money.Amount{
		-time.Hour: 0, 0: 0, 15 * time.Minute: 0, 15*time.Minute + 1: 500, time.Hour: 500, time.Hour + 1: 1000,
		2 * time.Hour: 1000, 2*time.Hour + 1: 1200, 24 * time.Hour: 9800,
	} {
		if got := stepped.Price(noon, noon.Add(length)).Amount; got != want {
			t.Errorf("%v costs %d, want %d", length, got, want)
		}
	}
}

func TestABillExplainsItself(t *testing.T) {
	const want = "10.00 CNY  2 × 1h at 5.00\n 6.00 CNY  3 × 30m at 2.00\n16.00 CNY  due"
	if got := stepped.Price(noon, noon.Add(190*time.Minute)).String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAChangeOfTheClocksCostsNothing(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	enter, leave := time.Date(2026, 3, 29, 1, 30, 0, 0, berlin), time.Date(2026, 3, 29, 3, 30, 0, 0, berlin)
	if got := stepped.Price(enter, leave).Amount; got != 500 {
		t.Errorf("one hour costs %d", got)
	}
}

func TestTheDearestStayDoesNotOverflow(t *testing.T) {
	dearest := tariff.Tariff{Steps: []tariff.Step{{Every: time.Second, Price: bounds.MaxPrice}}}
	if got := dearest.Price(time.Time{}, noon).Amount; got != 100*365*24*3600*bounds.MaxPrice {
		t.Errorf("got %d", got)
	}
}

// Entries name their tariff by the hash of these bytes.
func TestTheTravellingForm(t *testing.T) {
	const want = `{"name":"standard","currency":"CNY","time_zone":"UTC","free_ns":900000000000,` +
		`"steps":[{"every_ns":3600000000000,"price":500,"for_ns":7200000000000},{"every_ns":1800000000000,"price":200}]}`
	if got := string(stepped.Encode()); got != want {
		t.Errorf("got %s", got)
	}
	if decoded, err := tariff.Decode([]byte(want)); err != nil || !cmp.Equal(decoded, stepped) {
		t.Errorf("got %+v, %v", decoded, err)
	}
}

func TestATariffThatCouldMispriceIsRefused(t *testing.T) {
	for _, text := range []string{
		`null`, `{"steps":[]}`, `[`,
		`{"cap":100,"steps":[{"every_ns":1000000000,"price":1}]}`,
		`{"free_ns":-1,"steps":[{"every_ns":1000000000,"price":1}]}`,
		`{"steps":[{"every_ns":1000000000,"price":1,"for_ns":1000000000}]}`,
		`{"steps":[{"every_ns":0,"price":1}]}`,
		`{"steps":[{"every_ns":1000000000,"price":-1}]}`,
		`{"steps":[{"every_ns":1000000000,"price":1000000001}]}`,
	} {
		if got, err := tariff.Decode([]byte(text)); err == nil {
			t.Errorf("%s was read as %+v", text, got)
		}
	}
}
