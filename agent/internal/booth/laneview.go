package booth

import (
	"slices"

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
	// Near is a near match that staff can still take back, and Unplaced a waiting car that has no stay.
	Near, Unplaced bool
	Candidates     []candidateView
	Rights         rightsView
	// Unanswered names an alarm of the lane that staff can put an end to, if there is one.
	Unanswered string
}

// candidateView is a car inside that the waiting one may be.
type candidateView struct {
	Plate            plate.Plate
	Entered, Picture string
	Cash             *cashView
}

func (b *Booth) viewLane(state lane.State, now moment) laneView {
	car := state.Car
	view := laneView{
		State: state, Words: verdictWords[car.Verdict], ArmWords: armPhrase(state), Picture: b.carPictureURL(state),
		Near: b.nearMatch(car), Unplaced: car.Waiting() && car.Stay == uuid.Nil, Unanswered: troubleWords(state.Troubles),
		Rights: b.viewRights(car, now),
	}
	if state.Safety == lane.Occupied {
		view.Where = "Car under the arm"
	} else if state.Arming == lane.Occupied {
		view.Where = "Car at the arm"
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
				Plate: p, Entered: now.write(s.Entry.At), Cash: cashFor(s.ID, p, s.Due(now.Time), s.Currency), Picture: b.stayPictureURL(s.ID, evidence.Entry),
			})
		}
	}
	return view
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

// armPhrase says where the arm is, if its limits tell, and otherwise what was asked of it.
func armPhrase(state lane.State) phrase {
	asked := armWords[state.Car.Arm]
	if seen, known := positionWords[state.Position]; known && (asked.Tone != bad || state.Position == lane.ArmIsUp) && state.Car.Arm != lane.Next {
		return seen
	}
	return asked
}
