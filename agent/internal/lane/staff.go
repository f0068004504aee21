package lane

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Open lifts the arm. With Test it does so for no car, as an installer's trial.
// Turn, here and in Identify, is the one that staff saw. If it is nil, any will do.
type Open struct {
	Reason string
	Turn   *uint64
	Test   bool
	// By names the person who asked, and Command their remote command, if it is one.
	By      string
	Command uuid.UUID
}

// Identify says which plate or stay code the car at the arm has. No near match is tried for it.
type Identify struct {
	Plate plate.Plate
	Turn  *uint64
	By    string
}

// Help is a driver pressing the help button.
type Help struct{}

// Acknowledge is staff saying that they have seen to the lane.
type Acknowledge struct{ By string }

func (s *step) outdated(turn *uint64) bool {
	if turn != nil && *turn != s.Turn {
		s.Refusal = Stale
	}
	return s.Refusal == Stale
}

func (open Open) apply(s *step) {
	if s.outdated(open.Turn) {
		return
	}
	s.by, s.command = open.By, open.Command
	if open.Test {
		s.recordFor(uuid.Nil, fact.Opened{Lane: s.ID, Reason: fact.ReasonTest, Command: s.command}, fact.Personal{Note: open.Reason})
		s.pulse(0)
		s.IfRecorded, s.trial = true, true
		return
	}
	s.Troubles.Help, s.sighted = false, true
	// A car that was let through and has yet to reach the safety loop is the one that staff mean.
	if s.Car.Verdict == "" || s.Car.Arm == Lifted && (!s.carHeld() || s.Safety == Occupied) {
		s.arrive(Read{})
	}
	if s.Car.Waiting() && s.Direction == config.Exit {
		s.leave(s.place(), fact.ReasonStaff, verdict.ByStaff, open.Reason)
		return
	}
	c := s.claimOf(s.Car.Serial)
	if s.Car.Waiting() {
		c = s.enterByStaff()
	}
	s.record(fact.Opened{Lane: s.ID, Reason: fact.ReasonStaff, Command: s.command}, open.Reason)
	s.lift(verdict.ByStaff, c)
}

func (s *step) enterByStaff() claim {
	var latest *stay.Stay
	if s.Car.Plate != "" {
		latest = s.Latest(s.Car.Plate)
	}
	if !s.justEntered(latest) {
		return s.beginStay(latest)
	}
	s.Car.Stay = latest.ID
	return claim{passage: latest.Entry.Fact, replaces: latest.Replaces}
}

func (named Identify) apply(s *step) {
	if s.outdated(named.Turn) {
		return
	}
	if !s.Car.Waiting() {
		s.arrive(Read{})
	}
	s.by = named.By
	s.recordFor(uuid.Nil, fact.Identified{Lane: s.ID}, fact.Personal{Plate: named.Plate, Read: s.Car.Read.Text})
	// The next look judges it, once the stay has its new plate.
	if s.renamesForPass(named.Plate) {
		return
	}
	// Naming the plate that a provisional stay is already held under changes nothing.
	s.Car.provisional = s.Car.provisional && s.Car.Plate != named.Plate
	if s.Behind.Plate == named.Plate {
		s.Car.Read, s.Behind = s.Behind, Read{}
	}
	candidates := s.Car.Candidates
	s.reread(s.Car.Read)
	s.Car.Plate, s.Car.Candidates, s.Car.named = named.Plate, candidates, true
	if named.Plate != s.Car.Read.Plate {
		s.Car.Match = fact.MatchStaff
	}
	s.decide()
}

func (Help) apply(s *step) {
	if !s.Troubles.Help {
		s.Troubles.Help = true
		s.recordFor(uuid.Nil, fact.Help{Lane: s.ID}, fact.Personal{})
	}
}

func (a Acknowledge) apply(s *step) {
	t := &s.Troubles
	if s.by = a.By; t.Help || t.Tailgate || t.SparePulse || t.Uncommanded {
		s.recordFor(uuid.Nil, fact.Acknowledged{Lane: s.ID}, fact.Personal{})
	}
	t.Help, t.Tailgate, t.SparePulse, t.Uncommanded = false, false, false, false
}
