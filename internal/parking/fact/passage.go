package fact

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Entered begins a stay, and is the reason for the arm's opening.
type Entered struct {
	Lane string `json:"lane"`
	// Tariff is empty, and the stay free, where the gate had no lot file yet.
	Tariff   tariff.Hash    `json:"tariff,omitempty"`
	Currency money.Currency `json:"currency,omitempty"`
	// Watched says that a loop will show whether the car passes. Otherwise that is assumed.
	Watched bool `json:"watched,omitempty"`
	// Replaces is the plate's earlier stay, which had not been seen to end.
	Replaces uuid.UUID `json:"replaces,omitzero"`
	// Flat is set for a stay that was begun at an exit, for a car with no entry. It is the whole fee.
	Flat *money.Amount `json:"flat,omitempty"`
	// Since is set for a stay that was begun at an exit, where staff said when the car had come in.
	Since time.Time `json:"since,omitzero"`
	// SortsAt is set where the plate's last stay began later than this one, by some clock. It puts this one after it.
	SortsAt time.Time `json:"sorts_at,omitzero"`
	// StaleAfter is the lot's at the time. It is recorded so that gate and cloud price a shared pass alike.
	StaleAfter time.Duration `json:"stale_after_ns,omitzero"`
	// Imported is set for a car that was already inside when the lot went live. No arm moved for it.
	Imported bool `json:"imported,omitempty"`
	// Provider is set where another company's system runs the lot and prices the stay. ProviderStay is its id for the stay.
	Provider     string `json:"provider,omitempty"`
	ProviderStay string `json:"provider_stay,omitempty"`
}

// Waiting says that a car stands at an exit and owes money. It freezes the fee.
type Waiting struct {
	Lane string       `json:"lane"`
	Due  money.Amount `json:"due"`
}

// BackedOut says that a car left a lane without passing.
type BackedOut struct {
	Lane string `json:"lane"`
	// Voids is the entry or the exit that had been recorded for it, if any.
	Voids uuid.UUID `json:"voids,omitzero"`
}

// Reason says why an arm opened, a stay ended or a car was refused.
type Reason string

const (
	ReasonFree    Reason = "free"
	ReasonPaid    Reason = "paid"
	ReasonPass    Reason = "pass"
	ReasonStaff   Reason = "staff"
	ReasonOffline Reason = "offline"
	// ReasonMissed ends, unbilled, the stay of a car that has entered again. No arm moves for it.
	ReasonMissed    Reason = "missed"
	ReasonEmergency Reason = "emergency"
	ReasonFire      Reason = "fire"
	// ReasonNoEntry and the next two are cars that the lot file says to let go.
	ReasonNoEntry    Reason = "no_entry"
	ReasonUnreadable Reason = "unreadable"
	ReasonAmbiguous  Reason = "ambiguous"
	// ReasonUncommanded is an arm that was seen to rise with no pulse from this gate.
	ReasonUncommanded Reason = "uncommanded"
	// ReasonTest is an installer trying an output.
	ReasonTest Reason = "test"
	// ReasonProvider is an exit that the lot's provider reported.
	ReasonProvider Reason = "provider"
	// ReasonReadAgain opens once more for a car that had been let through and is still there.
	ReasonReadAgain Reason = "read_again"
	// ReasonBlocked and ReasonPassback are why an entry was refused.
	ReasonBlocked  Reason = "blocked"
	ReasonPassback Reason = "passback"
)

// Exited ends a stay.
type Exited struct {
	Lane   string `json:"lane,omitempty"`
	Reason Reason `json:"reason"`
	// Charged is what the driver is to pay in all. Payments that fall short of it leave a debt, and those beyond it are overpaid.
	Charged money.Amount `json:"charged"`
	// Waived is what was let go besides.
	Waived money.Amount `json:"waived,omitempty"`
	// Waivers is the sum of the waived facts that the gate knew of. Any others come off a debt.
	Waivers money.Amount `json:"waivers,omitempty"`
	Rights
	// Unseen says that the arm opened with no fresh read or loop to show that the car was still there.
	Unseen bool `json:"unseen,omitempty"`
	// NoEntry says that the gate knew of no stay for this car, and began one that holds only the exit.
	NoEntry bool `json:"no_entry,omitempty"`
	// Watched is as for Entered.
	Watched bool `json:"watched,omitempty"`
	// Match says how the stay was found, where the camera did not read its plate.
	Match Match `json:"match,omitempty"`
	// Review is the unbilled fee of a missed exit, where that is large enough for a person to look at.
	Review money.Amount `json:"review,omitempty"`
	// JoinedFrom is set on the cloud's copy of an exit, and names the stay under which the gate recorded it.
	JoinedFrom uuid.UUID `json:"joined_from,omitzero"`
	// Command is as for Opened.
	Command uuid.UUID `json:"command,omitzero"`
}

// Match is a way of finding a stay other than by its exact plate.
type Match string

const (
	MatchNear  Match = "near"
	MatchStaff Match = "staff"
)

// Joined says that a stay with no entry was the end of another, which now has its exit.
type Joined struct {
	To uuid.UUID `json:"to"`
}

// Opened is the reason for an opening that neither begins nor ends a stay.
type Opened struct {
	Lane   string `json:"lane"`
	Reason Reason `json:"reason"`
	// Command is the remote command that asked for the opening, if one did.
	Command uuid.UUID `json:"command,omitzero"`
}

func (Entered) Kind() Kind   { return KindEntered }
func (Waiting) Kind() Kind   { return KindWaiting }
func (BackedOut) Kind() Kind { return KindBackedOut }
func (Exited) Kind() Kind    { return KindExited }
func (Joined) Kind() Kind    { return KindJoined }
func (Opened) Kind() Kind    { return KindOpened }

func (Waiting) check(h Header) error   { return needStay(h) }
func (BackedOut) check(h Header) error { return needStay(h) }
func (Joined) check(h Header) error    { return needStay(h) }
func (Opened) check(Header) error      { return nil }

func (e Entered) check(h Header) error {
	if e.Flat != nil && (*e.Flat < 0 || *e.Flat > money.Max) {
		return errors.New("its flat fee is out of range")
	}
	return errors.Join(checkOptional(e.Since), checkOptional(e.SortsAt), needStay(h))
}

func (e Exited) check(h Header) error {
	if min(e.Charged, e.Waived, e.Waivers, e.Review, e.Covered, e.Discounted) < 0 {
		return errors.New("its amount is negative")
	}
	return needStay(h)
}
