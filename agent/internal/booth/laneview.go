package booth

import (
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

type laneView struct {
	lane.State
	Words, ArmWords phrase
	Fee, Where      string
	// Picture is the car's, and EntryPicture that of the stay that it was matched to.
	Picture, EntryPicture string
	// Cash is nil unless there is cash to take.
	Cash *cashView
	// AwaitsCode says that the driver may have a pay code.
	AwaitsCode bool
	// Near is a near match that staff can still take back, and Unplaced a waiting car that has no stay.
	Near, Unplaced bool
	Candidates     []candidateView
	Rights         rightsView
	// Unanswered names an alarm of the lane that staff can put an end to, if there is one.
	Unanswered string
	// Calls changes with each new need for a person, and is empty while there is none.
	Calls string
	// Supervises is true for a reader who may waive, extend and hold. LeaveBy is set where there is one to extend.
	Supervises                bool
	LeaveBy, HeldUntil, Today string
}

// candidateView is a car inside that the waiting one may be.
type candidateView struct {
	// Key is its shortcut.
	Key              int
	Plate            plate.Plate
	Entered, Picture string
	Cash             *cashView
}

func (b *Booth) viewLane(state lane.State, f frame) laneView {
	car := state.Car
	view := laneView{
		State: state, Words: f.verdictWords(car.Verdict), ArmWords: f.armWords(state), Picture: b.carPictureURL(state),
		Near: b.nearMatch(car), Unplaced: car.Waiting() && car.Stay == uuid.Nil, Unanswered: f.troubleWords(state.Troubles),
		Rights: b.viewRights(car, f), Calls: calls(state), Supervises: f.Supervises(), Today: f.Now.Format(time.DateOnly),
	}
	if car.Verdict == verdict.Pass && car.OnBooking() {
		view.Words.Text = f.say("left_booked")
	}
	view.AwaitsCode = b.AwaitsCode(state)
	if !state.Hold.Until.IsZero() {
		view.HeldUntil = f.When(state.Hold.Until)
	}
	if s := b.Journal.Listed(car.Stay); s != nil && car.Waiting() {
		view.LeaveBy = leaveBy(*s, f)
	}
	if state.Safety == lane.Occupied {
		view.Where = f.say("under_arm")
	} else if state.Arming == lane.Occupied {
		view.Where = f.say("at_arm")
	}
	if car.Due > 0 {
		view.Fee = car.Currency.Format(car.Due)
	}
	if view.Near {
		view.EntryPicture = b.stayPictureURL(car.Stay, evidence.Entry)
	}
	if car.Waiting() {
		view.Cash = cashFor(car.Stay, car.Plate, car.Due, car.Currency)
	}
	for _, p := range candidates(car) {
		if s := b.Journal.Latest(p); s != nil && s.State() == stay.Inside {
			view.Candidates = append(view.Candidates, candidateView{
				Key: len(view.Candidates) + 1, Plate: p, Entered: f.When(s.Entry.At), Cash: cashFor(s.ID, p, s.Due(f.Now), s.Currency), Picture: b.stayPictureURL(s.ID, evidence.Entry),
			})
		}
	}
	return view
}

// calls leaves out a car that is kept out of a full or burning car park, for which staff can do nothing.
func calls(state lane.State) string {
	switch car := state.Car; {
	case state.Troubles.Help:
		return "help"
	case car.Arm == lane.Failed, car.Arm == lane.Unsure, car.Waiting() && car.Verdict != verdict.Full && car.Verdict != verdict.Closed:
		return strconv.FormatUint(car.Serial, 10)
	}
	return ""
}

func (b *Booth) nearMatch(car lane.Car) bool {
	if car.Match != fact.MatchNear {
		return false
	}
	s := b.Journal.Listed(car.Stay)
	return car.Waiting() || s != nil && s.Exit != nil
}

// candidates are offered while the car has no stay of its own.
func candidates(car lane.Car) []plate.Plate {
	if !car.Waiting() || car.Verdict != verdict.Ambiguous && car.Verdict != verdict.NoEntry {
		return nil
	}
	return slices.DeleteFunc(car.Candidates[:], func(p plate.Plate) bool { return p == "" })
}
