package journal

import (
	"time"

	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Sharing is the store's, with held facts. It is nil for a stay whose plate has no pass, or none that can be read.
func (j *Journal) Sharing(of stay.Stay) *store.Sharing {
	// This is asked first, or an exit that is stored meanwhile would be seen in neither place.
	holding := j.Held() > 0
	sharing, err := j.Store.Sharing(of)
	if j.noteDamage(err) != nil || sharing == nil {
		return nil
	}
	if holding {
		sharing.Others = j.withHeld(sharing.Others, sharing.Pass.Plates)
	}
	return sharing
}

// Cover returns what its plate's pass does for a stay, or nil.
func (j *Journal) Cover(of stay.Stay) *pass.Cover {
	if sharing := j.Sharing(of); sharing != nil {
		return of.CoverFrom(sharing.Pass, sharing.Others)
	}
	return nil
}

// Bays returns a plate's passes for bays, of the slots that end after an instant.
func (j *Journal) Bays(p plate.Plate, after time.Time) pass.Bays {
	bays, err := j.Store.Bays(p, after)
	_ = j.noteDamage(err) // The car is then taken for one with no booking.
	return bays
}

// Blocked reports whether a plate may not enter at an instant, and why. One whose record cannot be read may.
func (j *Journal) Blocked(p plate.Plate, at time.Time) (reason string, blocked bool) {
	reason, blocked, err := j.Store.Blocked(p, at)
	return reason, j.noteDamage(err) == nil && blocked
}
