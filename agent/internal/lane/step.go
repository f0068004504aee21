package lane

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Input is something that happened to a lane.
type Input interface{ apply(*step) }

// Step returns the lane after an input, and what must be done about it. It asks for at most one pulse.
func Step(state State, input Input, world World) (State, Actions) {
	s := step{State: state, World: world}
	if _, outcome := input.(NotRecorded); !outcome {
		s.trial = false
	}
	s.watchHold()
	input.apply(&s)
	s.watchHold()
	s.Troubles.LongWait = s.carHeld() && s.Car.Verdict != verdict.Full && s.Policy.Overdue(s.Uptime-s.Car.arrived)
	s.noteEngagement()
	return s.State, s.Actions
}

type step struct {
	State
	World
	Actions
	// sighted says that this very step has the word of a camera, a button or staff that the car is there.
	sighted bool
	// by is the person whose word this step carries out, and command their remote command.
	by      string
	command uuid.UUID
}

// Look says that time has passed or facts have landed.
type Look struct{}

func (Look) apply(s *step) {
	s.senseLoops()
	s.watchGrants()
	s.watchArm()
	s.watchApproach()
	s.watchCar()
}

// carHeld reports whether the car on show is waiting, or was let through and has not gone.
func (s *step) carHeld() bool {
	g, pending := s.grantOf(s.Car.Serial)
	return s.Car.Waiting() || pending && !g.retreated
}

func (s *step) watchCar() {
	if s.carHeld() && s.Arming == Occupied {
		s.Car.lastSeen = s.Uptime
	}
	unseen := s.Uptime - s.Car.lastSeen
	switch {
	case s.Car.Waiting() && unseen >= forgetWaiting:
		s.depart()
	case s.Car.Arm == Lifted && unseen >= forgetPassed, unseen >= secondChance:
		s.Car = Car{}
	case !s.Car.Waiting(), s.Pulse, s.yields():
	case s.Direction == config.Exit:
		s.lookAtExit()
	default:
		s.lookAtEntry()
	}
}

// Pulsed reports how the pulse that was asked for went.
type Pulsed Arm

func (arm Pulsed) apply(s *step) {
	if Arm(arm) == Failed {
		s.barrier.rising = false
	}
	s.barrier.held = s.barrier.held || s.Holding && Arm(arm) == Lifted
	s.setArm(s.pulsing, Arm(arm))
}

// setArm lets a fresh read try again where the arm is known not to have risen.
func (s *step) setArm(serial uint64, arm Arm) {
	if s.Car.Serial == serial && s.Car.Verdict != "" {
		s.Car.Arm = arm
	}
	if arm == Failed {
		s.changeOpening(serial, func(o *opening) { o.failed = true })
	}
}

// NotRecorded reports that a commit failed on which a pulse depended.
type NotRecorded struct{}

func (NotRecorded) apply(s *step) {
	s.barrier.rising = false
	if s.trial {
		return
	}
	s.forgetOpening(s.Car.Serial)
	s.dropGrant(s.Car.Serial)
	s.Car.Verdict, s.Car.Arm = verdict.Unrecorded, Down
}

func (s *step) arrive(read Read) {
	queued := s.Arming == Occupied && s.approach.leaving && s.Car.Verdict != ""
	s.Turn++
	s.Car = Car{Read: read, Plate: read.Plate, Serial: s.Turn, arrived: s.Uptime, lastSeen: s.Uptime, queued: queued}
	s.Behind = Read{}
}

// depart forgets a car that was waiting.
func (s *step) depart() {
	s.Turn++
	s.Car = Car{}
}

// seen reports whether there is fresh evidence that the waiting car is at the arm.
func (s *step) seen() bool { return s.Arming == Occupied || s.sighted }

// remedies are those for the waiting car.
func (s *step) remedies() config.Remedies {
	return s.Policy.RemediesFor(s.Now, s.Uptime-s.Car.arrived)
}

// unreadableRemedy gives the camera its time first, and acts only while there is evidence of a car.
func (s *step) unreadableRemedy() config.Remedy {
	present := s.Arming == Occupied || s.Arming == NoLoop && s.Uptime-s.Car.lastSeen < 2*readWithin
	if !present || s.Car.doubtful || s.Uptime-s.Car.arrived < readWithin {
		return config.RemedyStaff
	}
	if s.Holding {
		return config.RemedyRelease
	}
	return cmp.Or(s.remedies().WhenUnreadable, config.RemedyStaff)
}

// newCode returns a stay code that no car inside has.
func (s *step) newCode() plate.Plate {
	for {
		if code := plate.Code(s.NewID()); !inside(s.Latest(code)) {
			return code
		}
	}
}

func inside(s *stay.Stay) bool { return s != nil && s.State() == stay.Inside }

// justPassed reports whether a passage was recorded in this lane a short while ago, and no loop has seen it made.
func (s *step) justPassed(p stay.Passage) bool {
	return p.Gate == s.Gate && p.Lane == s.ID && p.Proof != stay.Passed && s.Now.Sub(p.At).Abs() < secondChance
}

// resume takes up, from the record, a passage that the lane no longer remembers.
func (s *step) resume(passed *stay.Stay, passage stay.Passage) {
	s.Car.Stay, s.Car.Plate = passed.ID, passed.Plate
	s.liftAgain(claim{passage: passage.Fact, replaces: passed.Replaces})
}

// record writes a fact about the car at the arm, and returns its id.
func (s *step) record(body fact.Body, note string) uuid.UUID {
	personal := fact.Personal{Plate: s.Car.Plate, Note: note}
	if s.Car.Read.Text != string(s.Car.Plate) {
		personal.Read = s.Car.Read.Text
	}
	return s.recordFor(s.Car.Stay, body, personal)
}

func (s *step) recordFor(stayID uuid.UUID, body fact.Body, personal fact.Personal) uuid.UUID {
	id := stayID
	// An entry has its stay's id, so one that is written again after a timeout is the same fact.
	if entered, is := body.(fact.Entered); !is {
		id = s.NewID()
	} else if last := s.Latest(personal.Plate); last != nil && last.ID != stayID && last.Began().After(s.Now) {
		// A clock that was ahead would otherwise hide this stay behind the last.
		entered.SortsAt = last.Began().Add(time.Nanosecond)
		body = entered
	}
	personal.By = s.by
	s.Record = append(s.Record, Draft{ID: id, Stay: stayID, Body: body, Personal: personal})
	return id
}
