package notify

import (
	"testing"
	"time"
)

func paperFactor(amplifier float64) loadFactor {
	return newLoadFactor(Options{Min: 30, Max: 75, Amplifier: amplifier, Damper: 200, EvaluationRange: 0.2})
}

func TestLoadFactorWorkedTable(t *testing.T) {
	for _, row := range []struct {
		name                string
		retries             [recentCalls]int
		amplifier, previous float64
		size                int
		factor, low, high   float64
		newSize             int
	}{
		{"inside the band", [...]int{3, 6, 9, 6, 6}, 1, 0, 30, 0.2, 27.3, 39.9, 30},
		{"amplified", [...]int{3, 6, 9, 6, 6}, 2, 0.2, 30, 0.4, 39.9, 52.5, 40},
		{"damped fall", [...]int{0, 0, 0, 0, 0}, 2, 0.8, 70, 0.796, 64.848, 77.448, 70},
		{"clamped to Max", [...]int{30, 30, 30, 30, 30}, 2, 0.4, 40, 1, 77.7, 90.3, 75},
		{"clamped to Min", [...]int{0, 0, 0, 0, 0}, 2, 0, 40, 0, 14.7, 27.3, 30},
	} {
		t.Run(row.name, func(t *testing.T) {
			f := paperFactor(row.amplifier)
			f.value, f.size = row.previous, row.size
			for _, n := range row.retries {
				f.sample(time.Duration(n) * retryLength)
			}
			f.evaluate()
			low, high := f.band()
			const rounding = 1e-9
			between(t, "factor", f.value, row.factor-rounding, row.factor+rounding)
			between(t, "bottom of the band", low, row.low-rounding, row.low+rounding)
			between(t, "top of the band", high, row.high-rounding, row.high+rounding)
			equal(t, "size", f.size, row.newSize)
		})
	}
}

func TestOneLongWaitCountsAsTheRetryLimit(t *testing.T) {
	f := paperFactor(1)
	f.sample(time.Hour)
	f.evaluate()
	equal(t, "factor", f.value, 0.2)
}

func TestRestEqualsQuietTicks(t *testing.T) {
	for _, ticks := range []int64{1, 4, 5, 6, 100, 2000} {
		rested := paperFactor(2)
		for range recentCalls {
			rested.sample(time.Second)
		}
		rested.evaluate()
		ticked := rested
		rested.rest(ticks)
		for range ticks {
			ticked.sample(0)
			ticked.evaluate()
		}
		between(t, "factor", rested.value, ticked.value-1e-9, ticked.value+1e-9)
		equal(t, "size", rested.size, ticked.size)
	}
}

func TestPoolGrowsAtOnceAndShrinksSlowly(t *testing.T) {
	withPool(t, Options{Min: 4, Max: 24}, func(t *testing.T, r *rig) {
		r.sendMany(30, "", Delivery{Call: after(time.Second, nil)})
		equal(t, "in flight at first", r.Stats().InFlight, 4)
		pass(300 * ms)
		s := r.Stats()
		between(t, "load factor under demand", s.LoadFactor, 0.99, 1)
		equal(t, "size under demand", s.Size, 24)
		equal(t, "in flight under demand", s.InFlight, 24)

		pass(3 * time.Second)
		equal(t, "delivered", r.Stats().Totals.Delivered, 30)
		between(t, "size soon after", r.Stats().Size, 20, 24)
		pass(time.Minute)
		equal(t, "size at rest", r.Stats().Size, 4)
	})
}

func TestWaitingBehindAWindowDoesNotGrowThePool(t *testing.T) {
	withPool(t, Options{Min: 40}, func(t *testing.T, r *rig) {
		r.sendMany(100, "", Delivery{Call: hang})
		pass(5 * time.Second)
		s := r.Stats()
		equal(t, "in flight", s.InFlight, startWindow)
		equal(t, "load factor", s.LoadFactor, 0)
		equal(t, "size", s.Size, 40)
	})
}
