package booth

import (
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// rightsView is what staff are told of the pass, the booking, the blocklist and the validations of a lane's car.
type rightsView struct {
	Pass   phrase
	Holder string
	// Bay names a booked bay, and Booking says how that stands.
	Bay     string
	Booking phrase
	// Sharers names the cars that have the pass's spaces, since a driver may know that one of them has left.
	Sharers string
	// Twin is the plate of a good pass or booking that the waiting car may have been misread from.
	Twin plate.Plate
	// Reason says why a plate is Blocked, if the list does.
	Blocked     bool
	Reason      string
	Validations string
	CanValidate bool
}

func (b *Booth) viewRights(car lane.Car, f frame) (view rightsView) {
	if car.Plate == "" {
		return view
	}
	view.Reason, view.Blocked = b.Journal.Blocked(car.Plate, f.Now)
	if s := b.Journal.Listed(car.Stay); s != nil {
		view.Validations, view.CanValidate = validationWords(*s), car.Waiting() && car.Due > 0 && b.canValidate(*s)
	}
	if car.Booking.Standing != "" {
		view.Bay, view.Booking = f.bayWords(car.Booking), f.bookingWords(car)
	} else if twin := car.Twin; twin.Plate != "" {
		view.Bay, view.Booking = f.bayWords(twin.Booking), phrase{f.say("booking_of_twin", "Plate", string(twin.Plate)), wait}
	}
	if car.Pass == "" {
		view.Twin = b.passTwin(car, f)
		return view
	}
	view.Pass = f.passWords(car)
	if sharing := b.sharingNow(car.Plate, f); sharing != nil {
		if view.Holder = sharing.Pass.Holder; car.Pass == verdict.PassInUse {
			view.Sharers = b.sharers(car.Plate, sharing.Others, f)
		}
	}
	return view
}

func (b *Booth) sharingNow(p plate.Plate, f frame) *store.Sharing {
	return b.Journal.Sharing(stay.Stay{Plate: p, Entry: &stay.Passage{At: f.Now}})
}

const shownSharers = 3

// sharers lists first the cars that came first, since their exits are the likeliest to have been missed.
func (b *Booth) sharers(own plate.Plate, others []stay.Stay, f frame) string {
	fresh := b.Policy().FreshSince(f.Now)
	var names []string
	for _, s := range slices.Backward(slices.SortedFunc(slices.Values(others), stay.NewestFirst)) {
		if s.Plate != own && s.State() == stay.Inside && !s.Began().Before(fresh) {
			names = append(names, f.say("sharer", "Plate", string(s.Plate), "Time", f.When(s.Began())))
		}
	}
	if more := len(names) - shownSharers; more > 0 {
		names = append(names[:shownSharers], f.say("more_sharers", "Count", strconv.Itoa(more)))
	}
	return strings.Join(names, ", ")
}

// passTwin is only ever a hint, since plates one look-alike apart can be two cars.
func (b *Booth) passTwin(car lane.Car, f frame) plate.Plate {
	if !car.Waiting() || car.Verdict.Opens() || car.Verdict == verdict.Blocked || car.Match != "" {
		return ""
	}
	since := f.Now
	if s := b.Journal.Listed(car.Stay); s != nil && s.Entry != nil {
		since = s.Entry.At
	}
	for _, twin := range match.Twins(car.Plate) {
		booked := b.Journal.Bays(twin, since).Touching(since, f.Now) > 0
		if sharing := b.sharingNow(twin, f); booked || sharing != nil && sharing.Pass.Holds(f.Now) {
			if latest := b.Journal.Latest(twin); latest == nil || latest.State() != stay.Inside {
				return twin
			}
		}
	}
	return ""
}
