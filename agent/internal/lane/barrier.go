package lane

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// tailgateStands is how long a lane reports a car that went through unasked.
const tailgateStands = 2 * time.Minute

// Contact is a limit switch's state.
type Contact int

const (
	// NoContact is one that is not wired, or whose board is away.
	NoContact Contact = iota
	Released
	Pressed
)

// UpLimit is the upper limit switch's new state.
type UpLimit Contact

// DownLimit is the lower limit switch's new state.
type DownLimit Contact

// Position is where the limit switches say that the arm is. It is empty if they say nothing.
type Position string

const (
	ArmIsUp   Position = "up"
	ArmIsDown Position = "down"
	ArmMoving Position = "moving"
	// ArmAtBoth is a wiring fault.
	ArmAtBoth Position = "both"
)

type barrier struct {
	up, down Contact
	moved    time.Duration
	// pulsed is when the last pulse was asked for, and rising says that the arm has not yet been seen to obey it.
	pulsed time.Duration
	rising bool
	// held says that this lane has closed the contact for a hold, and that nothing has opened it since.
	held bool
}

func (b barrier) position() Position {
	switch {
	case b.up == Pressed && b.down == Pressed:
		return ArmAtBoth
	case b.up == Released && b.down == Released:
		return ArmMoving
	case b.up == Pressed, b.down == Released:
		return ArmIsUp
	case b.down == Pressed, b.up == Released:
		return ArmIsDown
	}
	return ""
}

func (c UpLimit) apply(s *step) {
	s.barrier.up = Contact(c)
	s.armMoved()
}

func (c DownLimit) apply(s *step) {
	s.barrier.down = Contact(c)
	s.armMoved()
}

func (s *step) armMoved() {
	was := s.Position
	if s.Position = s.barrier.position(); s.Position != was {
		s.barrier.moved = s.Uptime
	}
	switch {
	case s.Position == ArmIsDown:
		s.Troubles.Uncommanded, s.Troubles.SparePulse = false, s.Troubles.SparePulse && was == ArmIsDown
	case was == ArmIsDown && (s.Position == ArmMoving || s.Position == ArmIsUp) && s.unasked():
		s.Troubles.Uncommanded = !s.Fire
		s.recordFor(uuid.Nil, fact.Opened{Lane: s.ID, Reason: fact.ReasonUncommanded}, fact.Personal{})
	}
	s.watchArm()
}

// unasked reports whether an arm that has begun to rise was not told to. Of two lanes that share it, the entry reports that.
func (s *step) unasked() bool {
	if s.Opposite != nil && (s.Direction == config.Exit || s.Uptime-s.Opposite.barrier.pulsed < s.wiring.ArmTravel) {
		return false
	}
	// With no lower limit, an arm that reverses above a car looks the same as one that opens.
	reopening := s.barrier.down == NoContact && s.Safety == Occupied
	return s.Uptime-s.barrier.pulsed >= s.wiring.ArmTravel && !reopening
}

func (s *step) watchArm() {
	b, t := &s.barrier, &s.Troubles
	t.ArmFault = (s.Position == ArmAtBoth || s.Position == ArmMoving) && s.Uptime-b.moved >= s.wiring.ArmTravel
	t.Tailgate = t.Tailgate && s.Uptime-s.crossing.ended < tailgateStands
	switch {
	case s.Position == ArmIsUp, s.Position == "":
		b.rising, t.NotRising = false, false
	case b.rising && s.Uptime-b.pulsed >= s.wiring.ArmTravel:
		b.rising, t.NotRising = false, true
		// A counting barrier may still hold the pulse, so only a person may send another.
		if s.wiring.CountsPulses {
			s.setArm(s.pulsing, Unsure)
		} else {
			s.setArm(s.pulsing, Failed)
		}
	}
}

// Through reports whether the car on show has used its opening, as far as a safety loop can tell.
func (s State) Through() bool {
	return s.Car.Arm == Lifted && s.Safety != NoLoop && !slices.ContainsFunc(s.grants, func(g grant) bool { return g.serial == s.Car.Serial })
}
