package stay

import (
	"slices"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// noteAnswer remembers the references on which the cloud has spoken, for or against.
func (f *folder) noteAnswer(next fact.Fact) {
	switch body := next.Body.(type) {
	case fact.Disowned:
		f.answered = append(f.answered, body.Reference)
	case fact.Paid:
		if body.Method == fact.Online {
			f.answered = append(f.answered, body.Reference)
		}
	}
}

// outranked reports whether a payment is a gate's word on a pay code, and the cloud has given its own.
func (f *folder) outranked(paid fact.Paid) bool {
	return paid.Method == fact.PayCode && slices.Contains(f.answered, paid.Reference)
}

// redeem takes from a gate's word on a pay code what only the gate knows: that the code is used, and the time for leaving.
func (f *folder) redeem(paid fact.Paid) {
	if paid.Method != fact.PayCode {
		return
	}
	if !slices.Contains(f.Redeemed, paid.Reference) {
		f.Redeemed = append(f.Redeemed, paid.Reference)
	}
	if known := f.Payment(paid.Reference); known != nil && paid.LeaveBy.After(known.LeaveBy) {
		known.LeaveBy = paid.LeaveBy.UTC()
	}
}
