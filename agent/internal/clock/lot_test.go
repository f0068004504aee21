package clock_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/sync/wire"
)

var hourly = gatetest.Must(tariff.Decode(gatetest.Standard.Rules))

// lot is gates that share their facts at once, but hear each other's time only when told to.
type lot struct {
	t *testing.T
	// now is the true time.
	now   time.Time
	cars  []*car
	rules *tariff.Tariff
}

type car struct {
	id      uuid.UUID
	entered time.Time
	facts   []fact.Fact
}

// booth is a computer whose clock is off by so much.
type booth struct {
	*lot
	name         string
	off          time.Duration
	synchronised bool
	booted       time.Time
	state        clock.State
}

func newLot(t *testing.T) *lot {
	return &lot{t: t, now: time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC), rules: hourly}
}

func (l *lot) pass(d time.Duration) { l.now = l.now.Add(d) }

func (l *lot) booth(name string, off time.Duration, synchronised bool) *booth {
	b := &booth{lot: l, name: name}
	b.reboot(0, off, synchronised)
	return b
}

func (l *lot) stay(c *car) stay.Stay {
	s := stay.Fold(c.id, c.facts)
	s.Rules = l.rules
	return s
}

func (b *booth) system() clock.Reading {
	return clock.Reading{Wall: b.now.Add(b.off), Trusted: b.synchronised, Uptime: b.now.Sub(b.booted)}
}

func (b *booth) take(next clock.State, jump *clock.Jump) {
	if b.state = next; jump == nil {
		return
	}
	for _, c := range b.cars {
		if retimed, needed := jump.Retime(b.name, b.stay(c)); needed {
			b.write(c, retimed)
		}
	}
}

func (b *booth) write(c *car, body fact.Body) {
	c.facts = append(c.facts, gatetest.Must(fact.New(fact.Header{ID: ids.New(), Stay: c.id, At: b.state.Wall, Gate: b.name}, body, fact.Personal{})))
}

func (b *booth) read() time.Time {
	b.take(b.state.Read(b.system()))
	return b.state.Wall
}

func (b *booth) set(off time.Duration, synchronised bool) {
	b.read()
	b.off, b.synchronised = off, synchronised
	b.read()
}

func (b *booth) reboot(down, off time.Duration, synchronised bool) {
	if !b.booted.IsZero() {
		b.read()
	}
	b.pass(down)
	b.off, b.synchronised, b.booted = off, synchronised, b.now
	b.take(clock.Boot(b.state, time.Time{}, b.system()))
}

func (b *booth) hear(other wire.Clock) {
	b.read()
	b.take(b.state.Hear(b.name, other, 0))
}

func (b *booth) hearCloud(off time.Duration) {
	b.hear(wire.Clock{Time: b.now.Add(off), Rank: wire.ClockOfCloud})
}

// greet has each booth hear the next and be heard by it, as often as a row of them needs.
func (l *lot) greet(row ...*booth) {
	for range 2 * len(row) {
		l.pass(5 * time.Second)
		for i, b := range row[1:] {
			for _, pair := range [][2]*booth{{b, row[i]}, {row[i], b}} {
				pair[0].read()
				pair[1].hear(pair[0].state.Tell(pair[0].name))
			}
		}
	}
}

func (b *booth) admit() *car {
	b.pass(time.Second)
	b.read()
	c := &car{id: ids.New(), entered: b.now}
	b.write(c, fact.Entered{Tariff: gatetest.Standard.Hash})
	b.cars = append(b.cars, c)
	return c
}

// charged is how long the booth takes a car to have been inside.
func (b *booth) charged(c *car) time.Duration { return b.read().Sub(b.stay(c).Entry.At) }

func (b *booth) expectExact(c *car) {
	b.t.Helper()
	if got, want := b.charged(c), b.now.Sub(c.entered); got != want {
		b.t.Errorf("%s charges for %v of a stay of %v", b.name, got, want)
	}
}

func (b *booth) expectOff(want time.Duration) {
	b.t.Helper()
	if got := b.read().Sub(b.now); got != want {
		b.t.Errorf("%s keeps a time that is off by %v, want %v", b.name, got, want)
	}
}

func (b *booth) alarmed() bool {
	b.read()
	wrong, _ := b.state.Wrong()
	jumped, _ := b.state.Jumped()
	return wrong || jumped
}

func (l *lot) since1970() time.Duration { return l.now.Sub(time.Unix(1, 0)) }
