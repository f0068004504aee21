package clock_test

import (
	"math/rand/v2"
	"testing"
	"time"
)

// expectNoOvercharge compares lengths as well as fees, since an hourly fee hides most of an hour.
func (l *lot) expectNoOvercharge(at *booth, cars []*car) {
	l.t.Helper()
	for i, c := range cars {
		charged, truly := at.charged(c), l.now.Sub(c.entered)
		if due := l.stay(c).Due(at.read()); charged > truly || due > l.rules.Price(c.entered, l.now).Amount {
			l.t.Errorf("%s asks %d of car %d, for %v of a stay of %v", at.name, due, i, charged, truly)
		}
	}
}

// anyOff is nothing, hours either way, or 1970.
func (l *lot) anyOff(random *rand.Rand) time.Duration {
	switch random.IntN(5) {
	case 0, 1:
		return 0
	case 2:
		return -l.since1970()
	}
	return time.Duration(random.IntN(49)-24) * time.Hour
}

// The count of uptime is evidence of every jump while a gate runs.
func TestNoJumpWhileRunningOvercharges(t *testing.T) {
	for seed := range uint64(100) {
		l, random := newLot(t), rand.New(rand.NewPCG(seed, 0))
		north := l.booth("north", l.anyOff(random), random.IntN(2) == 0)
		for range 30 {
			l.pass(time.Duration(random.IntN(3)) * time.Hour)
			if random.IntN(2) == 0 {
				north.admit()
			} else {
				north.set(l.anyOff(random), random.IntN(2) == 0)
			}
			if l.expectNoOvercharge(north, l.cars); t.Failed() {
				t.Fatalf("seed %d", seed)
			}
		}
	}
}

// Gates jump, and boot in 1970, while apart. Once they meet, any of them prices any car fairly.
func TestNoSkewOverchargesOnceGatesHaveMet(t *testing.T) {
	for seed := range uint64(100) {
		l, random := newLot(t), rand.New(rand.NewPCG(seed, 1))
		row := []*booth{l.booth("north", 0, true), l.booth("south", l.anyOff(random), random.IntN(2) == 0)}
		hasCloud := seed%2 == 0
		for range 30 {
			l.pass(time.Duration(random.IntN(3)) * time.Hour)
			switch b := row[random.IntN(len(row))]; random.IntN(6) {
			case 0, 1:
				b.admit()
			case 2:
				b.set(l.anyOff(random), random.IntN(2) == 0)
			case 3:
				b.reboot(time.Duration(random.IntN(3))*time.Hour, -l.since1970(), false)
			default:
				for i := 0; hasCloud && i < 2; i++ {
					l.pass(5 * time.Second)
					b.hearCloud(0)
				}
				l.greet(row...)
				l.expectNoOvercharge(row[0], l.cars)
				if l.expectNoOvercharge(row[1], l.cars); t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}
		}
	}
}
