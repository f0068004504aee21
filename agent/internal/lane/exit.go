package lane

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func (s *step) readAtExit(latest *stay.Stay) {
	if latest != nil && s.mayLeaveAgain(*latest) {
		s.liftAgain(latest)
		return
	}
	s.judge(latest, true)
}

// mayLeaveAgain reports whether a car whose exit is recorded may never have got out.
func (s *step) mayLeaveAgain(ended stay.Stay) bool {
	exit := ended.Exit
	if exit == nil || exit.Reason == fact.ReasonMissed {
		return false
	}
	sameLane := exit.Gate == s.Gate && exit.Lane == s.ID
	// An arm that opened by itself may have done so after the car had reversed away to pay.
	return s.justPassed(exit.Passage) || (sameLane || exit.Unseen) && !s.Now.After(ended.LeaveBy)
}

func (s *step) lookAtExit() {
	latest := s.Latest(s.Car.Plate)
	if s.passedElsewhere(latest) {
		s.depart()
		return
	}
	s.judge(latest, false)
}

// passedElsewhere reports whether the waiting car has been through another lane since it came, and so is not here.
func (s *step) passedElsewhere(latest *stay.Stay) bool {
	if s.Car.Stay != uuid.Nil {
		return latest == nil || latest.ID != s.Car.Stay || latest.Exit != nil
	}
	came := s.Now.Add(s.Car.arrived - s.Uptime)
	since := func(at time.Time) bool { return at.After(came) && !at.After(s.Now) }
	return latest != nil && (since(latest.Began()) || latest.Exit != nil && since(latest.Exit.At))
}

// judge lets the car at the arm go, or keeps it waiting. justRead says that the camera has this moment seen it.
func (s *step) judge(latest *stay.Stay, justRead bool) {
	s.Car.Verdict, s.Car.Due = verdict.AtExit(latest, s.Now)
	if s.Car.Verdict != verdict.NoEntry {
		s.Car.Stay, s.Car.Currency = latest.ID, latest.Currency
	}
	seen := justRead || s.Arming == Occupied
	// With no loop, the last car read is the one at the arm.
	atArm := seen || s.Arming == NoLoop

	switch {
	case atArm && s.Car.Verdict == verdict.Free:
		s.leave(latest, fact.ReasonFree, "", !seen)
		s.lift(verdict.Free)
	case atArm && s.Car.Verdict == verdict.Paid:
		s.leave(latest, fact.ReasonPaid, "", !seen)
		s.lift(verdict.Paid)
	case atArm && s.releaseDue():
		s.leave(latest, fact.ReasonOffline, "", !seen)
		s.lift(verdict.Released)
	case s.Car.Verdict == verdict.Unpaid && !latest.Frozen(s.Now) && (seen || latest.WaitingSince.IsZero()):
		s.record(latest.ID, fact.Waiting{Lane: s.ID, Due: s.Car.Due}, "")
	}
}

func (s *step) releaseDue() bool {
	release := s.Policy.Release
	return s.Offline && release.Covers(s.Car.Verdict, s.Car.Due) && min(s.OfflineFor, s.Uptime-s.Car.arrived) >= release.After
}

func (s *step) leave(latest *stay.Stay, reason fact.Reason, note string, unseen bool) {
	exited := fact.Exited{Lane: s.ID, Reason: reason, NoEntry: true}
	if latest != nil && latest.State() == stay.Inside {
		exited, s.Car.Stay = latest.Close(s.ID, reason, s.Now), latest.ID
	} else {
		s.Car.Stay = s.NewID()
	}
	exited.Unseen = unseen
	s.record(s.Car.Stay, exited, note)
}
