// Package stay folds facts into the state of one car's visit. Gate and cloud
// share it, so the same facts give the same stay everywhere.
package stay

import (
	"bytes"
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Stay is one car's visit. Any part may be missing, since facts arrive in any order.
type Stay struct {
	ID       uuid.UUID      `json:"id"`
	Plate    plate.Plate    `json:"plate,omitempty"`
	Entry    *Passage       `json:"entry,omitempty"`
	Exit     *Exit          `json:"exit,omitempty"`
	Tariff   tariff.Hash    `json:"tariff,omitempty"`
	Currency money.Currency `json:"currency,omitempty"`
	// Paid is the sum of the Payments, less their refunds.
	Paid        money.Amount `json:"paid,omitempty"`
	LeaveBy     time.Time    `json:"leave_by,omitzero"`
	Payments    []Payment    `json:"payments,omitempty"`
	Validations []Validation `json:"validations,omitempty"`
	Waivers     []Waiver     `json:"waivers,omitempty"`
	// Redeemed has the references of the pay codes that gates have accepted.
	Redeemed []string `json:"redeemed,omitempty"`
	// Backdated says that the entry's time is the word of staff.
	Backdated bool `json:"backdated,omitempty"`
	// These five are those of the entry.
	Replaces     uuid.UUID     `json:"replaces,omitzero"`
	Flat         *money.Amount `json:"flat,omitempty"`
	Provider     string        `json:"provider,omitempty"`
	ProviderStay string        `json:"provider_stay,omitempty"`
	StaleAfter   time.Duration `json:"stale_after_ns,omitzero"`
	// SortsAt is the entry's too, and Retimed says how far the times here differ from those first recorded.
	SortsAt time.Time `json:"sorts_at,omitzero"`
	Retimed Retiming  `json:"retimed,omitzero"`
	// WaitingSince is when the car was first read at an exit where it had to wait.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// JoinedTo is set on an exit with no entry that turned out to end another stay.
	JoinedTo uuid.UUID `json:"joined_to,omitzero"`

	// Rules is the tariff that Tariff names. A store fills it in, if it has and understands it.
	Rules *tariff.Tariff `json:"-"`
	// Cover is from CoverFrom. A store fills it in for an open stay whose plate has a pass.
	Cover *pass.Cover `json:"-"`
	// Bays are its plate's, of the slots that end after BaysAfter. A store fills them in for an open stay.
	Bays pass.Bays `json:"-"`
}

// Passage is where and when a car went through a lane.
type Passage struct {
	At   time.Time `json:"at"`
	Gate string    `json:"gate"`
	Lane string    `json:"lane"`
	// Fact is the id of the entry or the exit.
	Fact  uuid.UUID `json:"fact"`
	Proof Proof     `json:"proof"`
}

// Proof is how far it is known that a car really went through.
type Proof string

const (
	// Assumed is a passage in a lane with no working safety loop.
	Assumed Proof = "assumed"
	// Unconfirmed is one that a loop should have seen, and so far has not.
	Unconfirmed Proof = "unconfirmed"
	Passed      Proof = "passed"
	// NotSeen is one that was only inferred: a missed exit, or the entry of a car that pays a flat fee, was backdated or was imported.
	NotSeen Proof = "not_seen"
)

// Exit is the passage that ended a stay, and what was decided there.
type Exit struct {
	Passage
	Reason  fact.Reason  `json:"reason"`
	Charged money.Amount `json:"charged,omitempty"`
	Waived  money.Amount `json:"waived,omitempty"`
	Waivers money.Amount `json:"waivers,omitempty"`
	// JoinedFrom is the stay under which the gate recorded the exit and keeps its picture, if that is another.
	JoinedFrom uuid.UUID `json:"joined_from,omitzero"`
	fact.Rights
	Unseen  bool       `json:"unseen,omitempty"`
	NoEntry bool       `json:"no_entry,omitempty"`
	Match   fact.Match `json:"match,omitempty"`
	// Read is the camera's text, where there was a Match.
	Read string `json:"read,omitempty"`
	// Review is the unbilled fee of a missed exit that still awaits a person's decision.
	Review money.Amount `json:"review,omitempty"`
	// Reviewed is the part of Charged that the decision added.
	Reviewed   money.Amount `json:"reviewed,omitempty"`
	ReviewedAt time.Time    `json:"reviewed_at,omitzero"`
}

// State is where a stay stands.
type State string

const (
	Inside State = "inside"
	Left   State = "left"
	// NoEntry is an exit whose entry is not known.
	NoEntry State = "no_entry"
	// Unlisted is no visit of its own: it is joined to another, or neither its entry nor its exit has arrived.
	Unlisted State = "unlisted"
)

func (s Stay) State() State {
	switch {
	case s.JoinedTo != uuid.Nil, s.Entry == nil && s.Exit == nil:
		return Unlisted
	case s.Entry == nil:
		return NoEntry
	case s.Exit == nil:
		return Inside
	}
	return Left
}

// Began is the instant by which stays are ordered: the entry or, with none, the exit.
func (s Stay) Began() time.Time {
	switch {
	case s.Entry != nil && s.SortsAt.After(s.Entry.At):
		return s.SortsAt
	case s.Entry != nil:
		return s.Entry.At
	case s.Exit != nil:
		return s.Exit.At
	}
	return time.Unix(0, 0)
}

// NewestFirst orders stays for slices.SortFunc.
func NewestFirst(a, b Stay) int {
	return cmp.Or(b.Began().Compare(a.Began()), bytes.Compare(b.ID[:], a.ID[:]))
}

// LacksEntry reports whether the stay is an exit for which its gate knew of no entry.
func (s Stay) LacksEntry() bool { return s.State() == NoEntry && s.Exit.NoEntry }

// LacksExit reports whether the car entered and no gate has seen it leave.
func (s Stay) LacksExit() bool {
	return s.State() == Inside || s.State() == Left && s.Exit.Reason == fact.ReasonMissed
}

// LastExit returns the time of the latest exit of any of the stays, or zero.
func LastExit(stays []Stay) (last time.Time) {
	for _, s := range stays {
		if s.Exit != nil && s.Exit.At.After(last) {
			last = s.Exit.At
		}
	}
	return last
}
