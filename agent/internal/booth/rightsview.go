package booth

import (
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// rightsView is what staff are told of the pass, the blocklist and the validations of a lane's car.
type rightsView struct {
	Pass   phrase
	Holder string
	// Twin is the plate of a good pass that the waiting car may have been misread from.
	Twin plate.Plate
	// Reason says why a plate is Blocked, if the list does.
	Blocked     bool
	Reason      string
	Validations string
	CanValidate bool
}

func (b *Booth) viewRights(car lane.Car, now moment) (view rightsView) {
	if car.Plate == "" {
		return view
	}
	view.Reason, view.Blocked = b.Journal.Blocked(car.Plate, now.Time)
	if s := b.Journal.Listed(car.Stay); s != nil {
		view.Validations, view.CanValidate = validationWords(*s), car.Waiting() && car.Due > 0 && b.canValidate(*s)
	}
	if car.Pass == "" {
		view.Twin = b.passTwin(car, now)
		return view
	}
	view.Pass = passWords(car)
	if held := b.passOf(car.Plate); held != nil {
		view.Holder = held.Holder
	}
	return view
}

func (b *Booth) passOf(p plate.Plate) *pass.Cover { return b.Journal.Cover(stay.Stay{Plate: p}) }

// passTwin is only ever a hint, since plates one look-alike apart can be two cars.
func (b *Booth) passTwin(car lane.Car, now moment) plate.Plate {
	if !car.Waiting() || car.Verdict.Opens() || car.Verdict == verdict.Blocked || car.Match != "" {
		return ""
	}
	for _, twin := range match.Twins(car.Plate) {
		if held := b.passOf(twin); held != nil && held.Holds(now.Time) {
			if latest := b.Journal.Latest(twin); latest == nil || latest.State() != stay.Inside {
				return twin
			}
		}
	}
	return ""
}
