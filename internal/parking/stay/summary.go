package stay

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// MaxListed is the most stays that one answer holds.
const MaxListed = 1000

// Summary is a stay as the gate's and the cloud's APIs both show it.
type Summary struct {
	ID           uuid.UUID      `json:"id"`
	Plate        plate.Plate    `json:"plate"`
	EnteredAt    *time.Time     `json:"entered_at"`
	ExitedAt     *time.Time     `json:"exited_at"`
	ExitReason   fact.Reason    `json:"exit_reason,omitempty"`
	EntryPassage Proof          `json:"entry_passage,omitempty" doc:"passed, assumed, unconfirmed or not_seen"`
	ExitPassage  Proof          `json:"exit_passage,omitempty"`
	Match        fact.Match     `json:"match,omitempty" doc:"near or staff, where the exit did not read this very plate"`
	Review       money.Amount   `json:"review,omitempty" doc:"The unbilled fee of a missed exit that awaits review"`
	Due          money.Amount   `json:"due" doc:"Owed now, in minor units"`
	Paid         money.Amount   `json:"paid" doc:"Paid so far, in minor units"`
	Waived       money.Amount   `json:"waived,omitempty" doc:"Let go by supervisors, in minor units"`
	Currency     money.Currency `json:"currency"`
	LeaveBy      *time.Time     `json:"leave_by"`
	Pass         uuid.UUID      `json:"pass,omitzero" doc:"The pass that the plate has, or had at the exit"`
	Booked       bool           `json:"booked,omitempty" doc:"A booked bay covers some of it"`
	Validations  []string       `json:"validations,omitempty" doc:"The ids of the validations that it was given"`
	Provider     string         `json:"provider,omitempty" doc:"The provider that prices this stay. Due is then 0: ask for a quote"`
}

// List is an answer to a search.
type List struct {
	Stays []Summary `json:"stays" nullable:"false" doc:"Newest first"`
	More  bool      `json:"more" doc:"Older stays were left out"`
}

// ListOf summarises up to limit stays. Give it one more than that to learn whether there are more.
func ListOf(stays []Stay, limit int, now time.Time) List {
	list := List{Stays: []Summary{}, More: len(stays) > limit}
	for _, s := range stays[:min(limit, len(stays))] {
		list.Stays = append(list.Stays, s.Summary(now))
	}
	return list
}

func (s Stay) Summary(now time.Time) Summary {
	summary := Summary{ID: s.ID, Plate: s.Plate, Due: s.Due(now), Paid: s.Paid, Waived: s.Waived(), Currency: s.Currency, Provider: s.Provider}
	if s.Entry != nil {
		summary.EnteredAt, summary.EntryPassage = &s.Entry.At, s.Entry.Proof
	}
	if s.Exit != nil {
		summary.ExitedAt, summary.ExitReason = &s.Exit.At, s.Exit.Reason
		summary.ExitPassage, summary.Match, summary.Review = s.Exit.Proof, s.Exit.Match, s.Exit.Review
	}
	if s.Exit != nil {
		summary.Pass = s.Exit.Pass
	} else if s.Cover != nil {
		summary.Pass = s.Cover.ID
	}
	summary.Booked = s.Booked(now)
	for _, v := range s.Validations {
		summary.Validations = append(summary.Validations, v.Offer)
	}
	if !s.LeaveBy.IsZero() {
		summary.LeaveBy = &s.LeaveBy
	}
	return summary
}
