package stay

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Waiver is what a supervisor gave a stay: money off, time for leaving, or both.
type Waiver struct {
	Fact    uuid.UUID    `json:"fact"`
	At      time.Time    `json:"at"`
	Amount  money.Amount `json:"amount,omitempty"`
	LeaveBy time.Time    `json:"leave_by,omitzero"`
}

func (f *folder) waive(by fact.Fact, amount money.Amount, leaveBy time.Time) {
	if !slices.ContainsFunc(f.Waivers, func(w Waiver) bool { return w.Fact == by.ID }) {
		f.Waivers = append(f.Waivers, Waiver{Fact: by.ID, At: by.At, Amount: amount, LeaveBy: leaveBy.UTC()})
	}
}

// Waived is the sum of the stay's Waivers.
func (s Stay) Waived() (sum money.Amount) {
	for _, w := range s.Waivers {
		sum = min(sum+w.Amount, money.Max)
	}
	return sum
}

// waivable leaves out what the exit has already taken off its charge.
func (s Stay) waivable() money.Amount {
	if s.Exit == nil {
		return s.Waived()
	}
	return max(s.Waived()-s.Exit.Waivers, 0)
}
