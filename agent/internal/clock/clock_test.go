package clock_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/clock"
)

func TestAnUntrustedClockNeverReadsBeforeATrustedOne(t *testing.T) {
	minute := func(n int) time.Time { return time.Date(2026, 3, 1, 8, n, 0, 0, time.UTC) }
	epoch := time.Unix(0, 0)
	system := clock.Reading{Wall: epoch, Uptime: time.Hour}
	c := clock.New(func() clock.Reading { return system }, minute(0))
	for _, step := range []struct {
		what    string
		wall    time.Time
		trusted bool
		want    time.Time
	}{
		{"booted in 1970", epoch, false, minute(1)},
		{"still counting", epoch, false, minute(2)},
		{"set by hand", minute(30), false, minute(30)},
		{"synchronised, even backwards", minute(-60), true, minute(-60)},
		{"lost again", epoch, false, minute(-59)},
	} {
		system = clock.Reading{Wall: step.wall, Trusted: step.trusted, Uptime: system.Uptime + time.Minute}
		want := clock.Reading{Wall: step.want, Trusted: step.trusted, Uptime: system.Uptime, Off: step.wall.Sub(step.want)}
		if got := c.Now(); got != want {
			t.Errorf("%s: got %+v, want %+v", step.what, got, want)
		}
	}
}
