package fact

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// These are what booth staff do. The fact's Personal names who, and its Note says why.
const (
	KindWaived       Kind = "waived"
	KindExtended     Kind = "extended"
	KindHeld         Kind = "held"
	KindIdentified   Kind = "identified"
	KindAcknowledged Kind = "acknowledged"
)

// ReasonHeld is a car that went through a lane that was held open.
const ReasonHeld Reason = "held"

// Waived lets a stay off some or all of what it owes.
type Waived struct {
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	// LeaveBy is set where that left nothing to pay, and is then as for Paid.
	LeaveBy time.Time `json:"leave_by,omitzero"`
}

// Extended gives a stay that has been settled longer to leave.
type Extended struct {
	LeaveBy time.Time `json:"leave_by"`
}

// Held keeps a lane open, in place of any earlier hold. A zero Until ends the hold.
type Held struct {
	Lane  string    `json:"lane"`
	Until time.Time `json:"until,omitzero"`
}

// Identified says that the car at an arm has the plate in the fact's Personal.
type Identified struct {
	Lane string `json:"lane"`
}

// Acknowledged says that a lane's call for help, or its alarm, was seen to. With no lane, it is a rebuild of the gate's store that was.
type Acknowledged struct {
	Lane    string    `json:"lane"`
	Rebuild uuid.UUID `json:"rebuild,omitzero"`
}

func (Waived) Kind() Kind       { return KindWaived }
func (Extended) Kind() Kind     { return KindExtended }
func (Held) Kind() Kind         { return KindHeld }
func (Identified) Kind() Kind   { return KindIdentified }
func (Acknowledged) Kind() Kind { return KindAcknowledged }

func (Identified) check(Header) error   { return nil }
func (Acknowledged) check(Header) error { return nil }
func (h Held) check(Header) error       { return checkOptional(h.Until) }

func (w Waived) check(h Header) error {
	if w.Amount <= 0 || w.Amount > money.Max {
		return errors.New("its amount is out of range")
	}
	return errors.Join(checkOptional(w.LeaveBy), needStay(h))
}

func (e Extended) check(h Header) error {
	if !storable(e.LeaveBy) {
		return errors.New("its leave_by is missing or out of range")
	}
	return needStay(h)
}

func checkOptional(t time.Time) error {
	if !t.IsZero() && !storable(t) {
		return errors.New("it gives a time that is out of range")
	}
	return nil
}
