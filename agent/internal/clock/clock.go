// Package clock tells the time at a booth, whose computer may have no battery clock, or a wrong one.
//
// A gate keeps its lot's time: that of the best clock that it hears, or else its computer's. Each
// step in the time that it keeps is a [Jump], for which the stays that it bears on are retimed.
package clock

import (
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
}

// New returns a clock that, while source is not trusted, never reads earlier
// than lastTrusted and the time that it has counted since.
func New(source func() Reading, lastTrusted time.Time) *Clock {
	c := &Clock{source: source, turn: make(chan struct{}, 1), jumped: func(Jump) {}}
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

// Stamp puts the gate's time on a message, if that is a have.
func (c *Clock) Stamp(m wire.Message) {
	if m.Have != nil {
		c.change(func(s State, system Reading) (State, *Jump) {
			s, jump := s.Read(system)
			m.Have.Clock = new(s.Tell(c.gate))
			return s, jump
		})
	}
}

// Hear takes note of the time on a message from the cloud or a neighbour, if it has one.
func (c *Clock) Hear(m wire.Message) {
	if m.Have != nil && m.Have.Clock != nil {
		c.State()
		c.change(func(s State, _ Reading) (State, *Jump) { return s.Hear(c.gate, *m.Have.Clock) })
	}
}
