package journal

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Cover returns what its plate's pass does for a stay, or nil if it has none or none can be read.
func (j *Journal) Cover(of stay.Stay) *pass.Cover {
	cover, err := j.Store.Cover(of)
	_ = j.noteDamage(err) // The car is treated as any other, under an alarm.
	return cover
}

// Blocked reports whether a plate may not enter at an instant, and why. One whose record cannot be read may.
func (j *Journal) Blocked(p plate.Plate, at time.Time) (reason string, blocked bool) {
	reason, blocked, err := j.Store.Blocked(p, at)
	return reason, j.noteDamage(err) == nil && blocked
}
