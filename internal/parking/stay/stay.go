// Package stay folds facts into the state of one car's visit. Gate and cloud
// share it, so the same facts give the same stay everywhere.
package stay

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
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
	Paid     money.Amount   `json:"paid,omitempty"`
	LeaveBy  time.Time      `json:"leave_by,omitzero"`
	// Provider and Visit are those of the entry.
	Provider string `json:"provider,omitempty"`
	Visit    string `json:"visit,omitempty"`
	// WaitingSince is when the car was first read at an exit where it had to wait.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// JoinedTo is set on an exit with no entry that turned out to end another stay.
	JoinedTo uuid.UUID `json:"joined_to,omitzero"`

	// Rules is the tariff that Tariff names. A store fills it in, if it has and understands it.
	Rules *tariff.Tariff `json:"-"`
}

// Passage is where and when a car went through a lane.
type Passage struct {
	At   time.Time `json:"at"`
	Gate string    `json:"gate"`
	Lane string    `json:"lane"`
}

// Exit is the passage that ended a stay, and what was decided there.
type Exit struct {
	Passage
	Reason  fact.Reason  `json:"reason"`
	Charged money.Amount `json:"charged,omitempty"`
	Unseen  bool         `json:"unseen,omitempty"`
	NoEntry bool         `json:"no_entry,omitempty"`
}

// Fold returns the stay that its facts describe, whatever their order and however often each is given.
func Fold(id uuid.UUID, facts []fact.Fact) Stay {
	s := Stay{ID: id}
	counted := map[string]bool{}
	for _, f := range slices.SortedFunc(slices.Values(facts), chronological) {
		s.Plate = cmp.Or(s.Plate, f.Personal.Plate)
		switch body := f.Body.(type) {
		case fact.Entered:
			if s.Entry == nil {
				s.Entry = &Passage{At: f.At, Gate: f.Gate, Lane: body.Lane}
				s.Tariff, s.Currency = body.Tariff, cmp.Or(body.Currency, s.Currency)
				s.Provider, s.Visit = body.Provider, body.Visit
			}
		case fact.Waiting:
			s.WaitingSince = f.At
		case fact.BackedOut:
			s.WaitingSince = time.Time{}
		case fact.Paid:
			s.pay(body, counted)
		case fact.Exited:
			// An exit that a gate saw outranks one that another gate inferred.
			if s.Exit == nil || s.Exit.Reason == fact.ReasonMissed && body.Reason != fact.ReasonMissed {
				s.Exit = &Exit{Passage{At: f.At, Gate: f.Gate, Lane: body.Lane}, body.Reason, body.Charged, body.Unseen, body.NoEntry}
			}
		case fact.Joined:
			s.JoinedTo = body.To
		}
	}
	return s
}

func chronological(a, b fact.Fact) int {
	return cmp.Or(a.At.Compare(b.At), bytes.Compare(a.ID[:], b.ID[:]))
}

func (s *Stay) pay(paid fact.Paid, counted map[string]bool) {
	if !counted[paid.Reference] {
		counted[paid.Reference] = true
		s.Paid += paid.Amount
		s.Currency = cmp.Or(s.Currency, paid.Currency)
	}
	if paid.LeaveBy.After(s.LeaveBy) {
		s.LeaveBy = paid.LeaveBy.UTC()
	}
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
