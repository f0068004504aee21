package fact

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Corrected gives a stay the plate in the fact's Personal.
type Corrected struct {
	// ByStaff is false where the camera improved on its own read.
	ByStaff bool `json:"by_staff,omitempty"`
}

// Undone takes back an entry or an exit that was recorded for the wrong car.
type Undone struct {
	Of uuid.UUID `json:"of"`
}

// Reviewed settles a missed exit. Charged is added to the stay's bill, and may be 0.
type Reviewed struct {
	Charged money.Amount `json:"charged"`
}

// Counted is the number of cars that staff found in the lot, and how the open stays were squared with it.
type Counted struct {
	Cars int `json:"cars"`
	// Before, where there were too many stays, is the moment before which those begun no longer count.
	Before time.Time `json:"before,omitzero"`
	// Extra, where there were too few, is the cars that have none.
	Extra int `json:"extra,omitempty"`
}

func (Corrected) Kind() Kind { return KindCorrected }
func (Undone) Kind() Kind    { return KindUndone }
func (Reviewed) Kind() Kind  { return KindReviewed }
func (Counted) Kind() Kind   { return KindCounted }

func (Corrected) check(h Header) error { return needStay(h) }
func (Undone) check(h Header) error    { return needStay(h) }

func (r Reviewed) check(h Header) error {
	if r.Charged < 0 || r.Charged > money.Max {
		return errors.New("its amount is out of range")
	}
	return needStay(h)
}

func (c Counted) check(Header) error {
	if c.Extra < 0 || c.Extra > c.Cars {
		return errors.New("its count is out of range")
	}
	return nil
}
