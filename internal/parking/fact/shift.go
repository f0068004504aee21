package fact

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
)

const (
	KindShiftOpened Kind = "shift_opened"
	KindShiftClosed Kind = "shift_closed"
	KindGap         Kind = "gap"
)

// ShiftOpened begins a shift at a gate. The fact's id is the shift's.
type ShiftOpened struct {
	// Float is the cash in the drawer.
	Float    money.Amount   `json:"float"`
	Currency money.Currency `json:"currency"`
}

// ShiftClosed ends a shift with the cash that was counted, float and all, by someone who had not been told what to expect.
type ShiftClosed struct {
	Shift   uuid.UUID    `json:"shift"`
	Counted money.Amount `json:"counted"`
}

// Gap is a time in which a gate was not running. A later one with the same From takes its place.
type Gap struct {
	// From is when the gate was last known to be alive, or zero if that was lost. Both are by its clock.
	From  time.Time `json:"from,omitzero"`
	Until time.Time `json:"until"`
	// Length is measured if Sure, and otherwise the least that it can have been.
	Length time.Duration `json:"length_ns"`
	Sure   bool          `json:"sure"`
	// Clean says that the gate had been told to stop.
	Clean    bool `json:"clean"`
	Rebooted bool `json:"rebooted"`
}

func (ShiftOpened) Kind() Kind { return KindShiftOpened }
func (ShiftClosed) Kind() Kind { return KindShiftClosed }
func (Gap) Kind() Kind         { return KindGap }

func (s ShiftOpened) check(Header) error { return checkCash(s.Float) }
func (s ShiftClosed) check(Header) error { return checkCash(s.Counted) }

func (g Gap) check(Header) error {
	if g.Length < 0 {
		return errors.New("its length is negative")
	}
	return nil
}

func checkCash(amount money.Amount) error {
	if amount < 0 || amount > money.Max {
		return errors.New("its amount is out of range")
	}
	return nil
}
