package baypage

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
)

const (
	// bookingsCookie lets a phone find its way back to its latest bookings.
	bookingsCookie phone.Cookie = "boomgate_bookings"
	maxRemembered               = 20
	rememberFor                 = 365 * 24 * time.Hour

	// platesCookie spares a driver who lost a bay from typing the plates again, and keeps them out of addresses.
	platesCookie phone.Cookie = "boomgate_bay_plates"
	platesFor                 = 10 * time.Minute
)

func (v *visit) remembered() []string {
	all := strings.Fields(strings.ReplaceAll(v.Recall(bookingsCookie), ".", " "))
	return all[:min(len(all), maxRemembered)]
}

func (v *visit) rememberBooking(id uuid.UUID) {
	all := slices.Insert(slices.DeleteFunc(v.remembered(), func(other string) bool { return other == id.String() }), 0, id.String())
	v.RememberFor(bookingsCookie, strings.Join(all[:min(len(all), maxRemembered)], "."), rememberFor)
	v.RememberFor(platesCookie, "", -time.Second)
}

// myBookings are those that this phone made in this lot, the latest first, but for holds that came to nothing.
func (v *visit) myBookings() (mine []bays.Booking, err error) {
	for _, id := range v.remembered() {
		switch b, err := v.booking(id); {
		case errors.Is(err, ledger.ErrNotFound):
		case err != nil:
			return nil, err
		case b.State != bays.Lapsed:
			mine = append(mine, b)
		}
	}
	return mine, nil
}

func (v *visit) rememberPlates(picks []bays.Pick) {
	plates := url.Values{}
	for _, pick := range picks {
		plates.Set(pick.Bay, pick.Plate)
	}
	v.RememberFor(platesCookie, plates.Encode(), platesFor)
}

// recallPlates gives each bay the plate that was typed for it, or else one that was typed for a bay which was lost.
func (v *visit) recallPlates(names []string) []bays.Pick {
	typed, _ := url.ParseQuery(v.Recall(platesCookie)) // What can be read is kept.
	var spare []string
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if !slices.Contains(names, name) {
			spare = append(spare, typed.Get(name))
		}
	}
	picks := make([]bays.Pick, len(names))
	for i, name := range names {
		if picks[i] = (bays.Pick{Bay: name, Plate: typed.Get(name)}); !typed.Has(name) && len(spare) > 0 {
			picks[i].Plate, spare = spare[0], spare[1:]
		}
	}
	return picks
}
