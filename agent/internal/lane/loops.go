package lane

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Loop is a loop detector's state.
type Loop string

const (
	// NoLoop is one that is not wired, is broken, or whose board is away.
	NoLoop   Loop = ""
	Clear    Loop = "clear"
	Occupied Loop = "occupied"
)

// Arming and Safety give what a loop's detector now says.
type (
	Arming Loop
	Safety Loop
)

func (loop Arming) apply(s *step) {
	s.senseLoops()
	s.arming.set(Loop(loop), s.Uptime)
	Look{}.apply(s)
}

func (loop Safety) apply(s *step) {
	s.senseLoops()
	if s.safety.set(Loop(loop), s.Uptime); s.safety.says == Occupied {
		s.Troubles.SafetySilent, s.crossing.missed = false, 0
	}
	Look{}.apply(s)
}

// detector is a loop's contact, before it is believed.
type detector struct {
	says  Loop
	since time.Duration
}

func (d *detector) set(says Loop, now time.Duration) {
	if says != d.says {
		*d = detector{says, now}
	}
}

// believe rides out the gap under a drawbar, and gives up on a loop that never clears.
func (s *step) believe(d detector, was Loop) (is Loop, stuck bool) {
	switch lasted := s.Uptime - d.since; {
	case d.says == Occupied && s.wiring.LoopStuck > 0 && lasted >= s.wiring.LoopStuck:
		return NoLoop, true
	case d.says == Clear && was == Occupied && lasted < s.wiring.LoopClear:
		return Occupied, false
	}
	return d.says, false
}

// senseLoops takes the loops' changes in the order in which they happened, which tells forwards from backwards.
func (s *step) senseLoops() {
	arming := func() {
		was := s.Arming
		if s.Arming, s.Troubles.ArmingStuck = s.believe(s.arming, was); s.Arming != was {
			s.armingChanged(was)
		}
	}
	safety := func() {
		was := s.Safety
		if s.Safety, s.Troubles.SafetyStuck = s.believe(s.safety, was); s.Troubles.SafetySilent {
			s.Safety = NoLoop
		}
		if s.Safety != was {
			s.safetyChanged(was)
		}
	}
	if s.safety.since < s.arming.since {
		arming, safety = safety, arming
	}
	arming()
	safety()
}

// approach is what the arming loop has shown.
type approach struct {
	occupied, cleared time.Duration
	// leaving says that the arm has been lifted since the loop last cleared.
	leaving bool
	// expected counts the cars let through that are still to drive off the loop.
	expected int
	// explained says that the lane knows what is on the loop.
	explained bool
	// inherited says that the loop was already occupied when it was first heard from.
	inherited bool
	// foreign says that the car on it is going the other way.
	foreign bool
}

func (s *step) armingChanged(was Loop) {
	a := &s.approach
	switch {
	case s.Arming == Occupied:
		if s.Uptime-max(a.cleared, s.barrier.pulsed) >= moveUp {
			a.expected = 0
		}
		wrongWay := s.crossing.wrongWay && (s.Safety == Occupied || s.Uptime-s.crossing.ended < backOutAfter)
		a.occupied, a.inherited, a.foreign = s.Uptime, was == NoLoop, s.yields()
		a.explained = a.expected > 0 || s.Car.Waiting() || wrongWay
	case s.Arming == Clear && was == Occupied:
		// A waiting car that has gone forward without its turn is seen by the safety loop.
		forced := s.Safety == Occupied && len(s.grants) == 0
		if s.Car.Waiting() && !s.Car.queued && !forced {
			s.backOut()
		}
		*a = approach{cleared: s.Uptime, expected: max(a.expected-1, 0)}
		s.Car.queued, s.crossing.armingHeld = false, false
		s.openings = slices.Clone(s.openings)
		for i := range s.openings {
			s.openings[i].gone = true
		}
	}
}

func (s *step) backOut() {
	if s.Car.Verdict == verdict.Unpaid {
		s.record(fact.BackedOut{Lane: s.ID}, "")
	}
	s.depart()
}

// watchApproach gives its turn to a car that was read behind another, and notices one that was not read at all.
func (s *step) watchApproach() {
	a := &s.approach
	if s.yields() || s.Pulse || s.Car.Waiting() {
		return
	}
	if a.foreign {
		a.foreign, a.occupied = false, s.Uptime
	}
	if next := s.Behind; next.Plate != "" && !a.leaving {
		since := max(a.cleared, s.oppositeUntil())
		if s.Uptime-since >= moveUp {
			s.Behind = Read{}
		} else if s.Arming == Occupied || s.Arming == NoLoop && s.Opposite != nil {
			s.Behind = Read{}
			next.apply(s)
			return
		}
	}
	if s.Arming == Occupied && !a.explained && s.Uptime-a.occupied >= readWithin {
		s.arrive(Read{})
		s.Car.Verdict, s.Car.arrived, s.Car.doubtful = verdict.Unread, a.occupied, a.inherited
	}
}
