package retention

import (
	"testing"
	"time"
)

func TestAHorizonIsNeverEarlyAndBarelyLate(t *testing.T) {
	const day, ticks = 24 * time.Hour, 100 * 96
	var c Calendar
	for n := range uint64(ticks) {
		c = c.Advance(Every, n+1)
	}
	for _, period := range []time.Duration{day, 30 * day, 90 * day} {
		age := time.Duration(ticks-c.Horizon(period)) * Every
		if age < period || age > period+period/45+Every {
			t.Errorf("the horizon for %v is at the age of %v", period, age)
		}
	}
	if c.Horizon(0) != 0 || c.Horizon(101*day) != 0 || len(c.Marks) > 600 {
		t.Errorf("horizons %d and %d, and %d marks", c.Horizon(0), c.Horizon(101*day), len(c.Marks))
	}
}
