package lane

import (
	"time"
)

// Loop is a loop detector's state.
type Loop string

const (
	// NoLoop is one that is not wired, is broken, or whose board is away.
	NoLoop   Loop = ""
	Clear    Loop = "clear"
	Occupied Loop = "occupied"
)

// Arming is what the detector of the loop before the arm now says.
type Arming Loop

// Safety is what the detector of the loop under the arm now says.
type Safety Loop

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
