// Package clock tells the time at a booth, whose computer may have no battery clock, or a wrong one.
//
// A gate keeps its lot's time: that of the best clock that it hears, or else its computer's. Each
// step in the time that it keeps is a [Jump], for which the stays that it bears on are retimed.
package clock

import (
	"math/rand/v2"
	"time"

	"github.com/boomgate/boomgate/sync/wire"
)

// Reading is one look at the clock.
type Reading struct {
	// Wall goes into facts and prices stays.
	Wall time.Time
	// Trusted says that Wall is the computer's own time, and that this is synchronised.
	Trusted bool
	// Uptime only rises, and measures timeouts.
	Uptime time.Duration
	// Off is how far the computer's own time is ahead of Wall.
	Off time.Duration
}

// Clock is safe for concurrent use.
type Clock struct {
	source func() Reading
	// turn is a lock. It is held while a jump is recorded, so that nobody prices a stay by the new time first.
	turn   chan struct{}
	gate   string
	state  State
	jumped func(Jump)
	// firstPing is drawn for each run, so that an answer to an earlier run, or to a twin, is not taken for a prompt one.
	firstPing uint64
}

// New returns a clock that, while source is not trusted, never reads earlier
// than lastTrusted and the time that it has counted since.
func New(source func() Reading, lastTrusted time.Time) *Clock {
	c := &Clock{source: source, turn: make(chan struct{}, 1), jumped: func(Jump) {}}
	c.firstPing = 1 + rand.Uint64N(1<<52) // It need only differ, and be exact in any reader of JSON.
	c.state, _ = Boot(State{}, lastTrusted, source())
	return c
}

// Past is what a gate knows of its clock from earlier runs.
type Past struct {
	// State is zero if none was saved.
	State       State
	LastTrusted time.Time
	// SameBoot says that the computer has run ever since, for as long as Since.
	SameBoot bool
	Since    time.Duration
}

// Resume takes up from an earlier run. From then on jumped is told of each jump. It must not read the clock.
func (c *Clock) Resume(gate string, past Past, jumped func(Jump)) {
	c.change(func(_ State, system Reading) (State, *Jump) {
		c.gate, c.jumped = gate, jumped
		if past.SameBoot {
			past.State.Uptime = system.Uptime - past.Since
			return past.State.Read(system)
		}
		return Boot(past.State, past.LastTrusted, system)
	})
}

func (c *Clock) change(next func(State, Reading) (State, *Jump)) State {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	var jump *Jump
	if c.state, jump = next(c.state, c.source()); jump != nil {
		c.jumped(*jump)
	}
	return c.state
}

// State reads the clock, and returns all that is known of it.
func (c *Clock) State() State { return c.change(State.Read) }

// Now is to be read before any stay that it will price, since reading it may retime that stay.
func (c *Clock) Now() Reading { return c.State().Reading() }

// ping counts milliseconds of uptime, so the pong that repeats it tells how long the round trip took.
func (c *Clock) ping(s State) uint64 { return c.firstPing + uint64(s.Uptime.Milliseconds()) }

// Stamp puts a ping on a have that asks, and the gate's time on one that answers a ping.
func (c *Clock) Stamp(m wire.Message) {
	switch have := m.Have; {
	case have == nil:
	case have.Ask:
		have.Ping = c.ping(c.State())
	case have.Pong != 0:
		c.change(func(s State, system Reading) (State, *Jump) {
			s, jump := s.Read(system)
			have.Clock = new(s.Tell(c.gate))
			return s, jump
		})
	}
}

// Hear takes note of the time on a message from the cloud or a neighbour, if that is a prompt answer to a ping.
// Any other may have been held up, which looks just like a clock that is behind.
func (c *Clock) Hear(m wire.Message) {
	if m.Have == nil || m.Have.Clock == nil {
		return
	}
	// A pong that is not of this run wraps round, or is otherwise far too long ago.
	if ms := c.ping(c.State()) - m.Have.Pong; ms <= uint64(longestTrip.Milliseconds()) {
		c.change(func(s State, _ Reading) (State, *Jump) {
			return s.Hear(c.gate, *m.Have.Clock, time.Duration(ms)*time.Millisecond)
		})
	}
}
