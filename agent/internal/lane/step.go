package lane

import (
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Input is something that happened to a lane.
type Input interface{ apply(*step) }

type (
	// Read is a camera's report. Plate is empty where it saw a car but no plate.
	Read struct {
		Plate plate.Plate
		// Text is the camera's spelling.
		Text string
	}
	// Look says that time has passed or facts have landed.
	Look struct{}
	// Arming and Safety give a loop's new state.
	Arming Loop
	Safety Loop
	// Open is a member of staff lifting the arm. Turn, unless it is nil, is the one that they saw.
	Open struct {
		Reason string
		Turn   *uint64
	}
	// Pulsed reports how the pulse that was asked for went.
	Pulsed Arm
	// NotRecorded reports that a commit failed on which a pulse depended.
	NotRecorded struct{}
)

// Step returns the lane after an input, and what must be done about it.
func Step(state State, input Input, world World) (State, Actions) {
	s := step{State: state, World: world}
	input.apply(&s)
	return s.State, s.Actions
}

type step struct {
	State
	World
	Actions
}

func (read Read) apply(s *step) {
	if read.Plate == "" {
		// It names no car, so it displaces none that is waiting.
		if !s.Car.Waiting() {
			s.arrive(read)
			s.Car.Verdict = verdict.Unread
		}
		s.Car.lastSeen = s.Uptime
		return
	}
	latest := s.Latest(read.Plate)
	if s.repeats(read.Plate, latest) {
		return
	}
	if s.Car.waitingToPay() && s.Car.Plate != read.Plate && s.Arming == Occupied {
		// The car on the loop would take this one's opening.
		s.behind = read
		return
	}
	if !s.Car.Waiting() || s.Car.Plate != read.Plate {
		s.arrive(read)
	}
	s.Car.lastSeen = s.Uptime
	if s.Direction == config.Entry {
		s.enter(latest)
	} else {
		s.readAtExit(latest)
	}
}

func (s *step) arrive(read Read) {
	queued := s.Arming == Occupied && s.leaving && s.Car.Verdict != ""
	s.Turn++
	s.Car = Car{Read: read, arrived: s.Uptime, queued: queued}
	s.behind = Read{}
}

// depart forgets a car that was waiting.
func (s *step) depart() {
	s.Turn++
	s.Car = Car{}
}

// repeats reports whether a read is of a car that the arm has just been lifted
// for. The window slides, so a car that lingers in view never lifts it twice.
func (s *step) repeats(p plate.Plate, latest *stay.Stay) bool {
	i := slices.IndexFunc(s.openings, func(o opening) bool { return o.plate == p })
	if i < 0 || s.Uptime-s.openings[i].lastRead >= s.repeatWindow {
		return false
	}
	last := s.openings[i]
	inside := latest != nil && latest.State() == stay.Inside
	leftSince := s.Direction == config.Entry && latest != nil && !inside
	enteredSince := s.Direction == config.Exit && inside && latest.ID != last.stay
	if leftSince || enteredSince {
		return false
	}
	last.lastRead = s.Uptime
	s.noteOpening(last)
	return true
}

func (Look) apply(s *step) {
	if s.Car.Waiting() && s.Arming == Occupied {
		s.Car.lastSeen = s.Uptime
	}
	unseen := s.Uptime - s.Car.lastSeen
	switch {
	case s.Car.Waiting() && unseen >= forgetWaiting:
		s.depart()
	case s.Car.Arm == Lifted && unseen >= forgetPassed, unseen >= secondChance:
		s.Car = Car{}
	case s.Car.Waiting() && s.Car.Plate != "" && s.Direction == config.Exit:
		s.lookAtExit()
	}
}

func (loop Arming) apply(s *step) {
	was := s.Arming
	s.Arming = Loop(loop)
	switch {
	case was == Occupied && s.Arming == Clear:
		if s.Car.Waiting() && !s.Car.queued {
			s.backOut()
		}
		s.loopCleared, s.leaving, s.Car.queued = s.Uptime, false, false
	case was == Clear && s.Arming == Occupied && s.behind.Plate != "":
		next := s.behind
		s.behind = Read{}
		if s.Uptime-s.loopCleared < moveUp && !s.Car.Waiting() {
			next.apply(s)
			return
		}
		fallthrough
	case s.Arming == Occupied:
		Look{}.apply(s)
	}
}

func (s *step) backOut() {
	if s.Car.Verdict == verdict.Unpaid {
		s.record(s.Car.Stay, fact.BackedOut{Lane: s.ID}, "")
	}
	s.depart()
}

func (loop Safety) apply(s *step) { s.Safety = Loop(loop) }

func (open Open) apply(s *step) {
	if open.Turn != nil && *open.Turn != s.Turn {
		s.Stale = true
		return
	}
	if !s.Car.Waiting() && s.Car.Arm != Failed && s.Car.Arm != Unsure {
		s.arrive(Read{})
	}
	if s.Car.Waiting() && s.Car.Plate != "" {
		latest := s.Latest(s.Car.Plate)
		if s.Direction == config.Exit {
			s.leave(latest, fact.ReasonStaff, open.Reason, false)
			s.lift(verdict.ByStaff)
			return
		}
		if s.justEntered(latest) {
			s.Car.Stay = latest.ID
		} else {
			s.beginStay(latest)
		}
	}
	s.record(s.Car.Stay, fact.Opened{Lane: s.ID, Reason: fact.ReasonStaff}, open.Reason)
	s.lift(verdict.ByStaff)
}

func (arm Pulsed) apply(s *step) {
	s.Car.Arm = Arm(arm)
	if s.Car.Arm == Failed {
		s.forgetOpening(s.Car.Plate)
	}
}

func (NotRecorded) apply(s *step) {
	s.forgetOpening(s.Car.Plate)
	s.Car.Verdict, s.Car.Arm = verdict.Unrecorded, Down
}

func (s *step) lift(why verdict.Verdict) {
	s.Turn++
	s.Pulse, s.leaving = true, true
	s.Car.Verdict, s.Car.Arm, s.Car.lastSeen = why, Lifting, s.Uptime
	if s.Car.Plate != "" {
		s.noteOpening(opening{plate: s.Car.Plate, stay: s.Car.Stay, lastRead: s.Uptime})
	}
}

// liftAgain opens for a car whose passage is already recorded: the arm came
// down before it moved, or the agent died between the commit and the pulse.
func (s *step) liftAgain(passed *stay.Stay) {
	s.Car.Stay = passed.ID
	s.record(passed.ID, fact.Opened{Lane: s.ID, Reason: fact.ReasonReadAgain}, "")
	s.lift(verdict.ReadAgain)
}

// justPassed reports whether a passage went through this lane a short while ago.
func (s *step) justPassed(p stay.Passage) bool {
	return p.Gate == s.Gate && p.Lane == s.ID && s.Now.Sub(p.At).Abs() < secondChance
}

func (s *step) record(stayID uuid.UUID, body fact.Body, note string) {
	personal := fact.Personal{Plate: s.Car.Plate, Note: note}
	if s.Car.Text != string(s.Car.Plate) {
		personal.Read = s.Car.Text
	}
	s.Record = append(s.Record, Draft{Stay: stayID, Body: body, Personal: personal})
}
