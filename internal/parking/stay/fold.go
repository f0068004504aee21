package stay

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Fold returns the stay that its facts describe, whatever their order and however often each is given.
func Fold(id uuid.UUID, facts []fact.Fact) Stay {
	f := folder{Stay: Stay{ID: id}}
	facts = slices.SortedFunc(slices.Values(facts), chronological)
	// What one fact says of another holds even where a clock puts it first.
	for _, next := range facts {
		f.foresee(next)
		f.noteAnswer(next)
	}
	for _, next := range facts {
		// Only a passage can be taken back. A gate could otherwise strike a payment from the books.
		kind := next.Body.Kind()
		if kind != fact.KindEntered && kind != fact.KindExited || !slices.Contains(f.voided, next.ID) {
			f.apply(next)
		}
	}
	for _, next := range facts {
		f.amend(next)
	}
	f.total()
	f.retime(facts)
	return f.Stay
}

func chronological(a, b fact.Fact) int {
	return cmp.Or(a.At.Compare(b.At), bytes.Compare(a.ID[:], b.ID[:]))
}

type folder struct {
	Stay
	voided, passed []uuid.UUID
	answered       []string
}

func (f *folder) foresee(next fact.Fact) {
	switch body := next.Body.(type) {
	case fact.BackedOut:
		f.voided = append(f.voided, body.Voids)
	case fact.Undone:
		f.voided = append(f.voided, body.Of)
	case fact.Passed:
		f.passed = append(f.passed, body.Of)
	case fact.Corrected:
		f.Plate = cmp.Or(next.Personal.Plate, f.Plate)
	}
}

func (f *folder) apply(next fact.Fact) {
	f.Plate = cmp.Or(f.Plate, next.Personal.Plate)
	switch body := next.Body.(type) {
	case fact.Entered:
		if f.Entry == nil {
			f.Backdated = !body.Since.IsZero()
			f.Entry = new(f.passage(next, body.Lane, body.Watched, body.Flat != nil || body.Imported || f.Backdated))
			if f.Backdated {
				f.Entry.At = body.Since.UTC()
			}
			f.Tariff, f.Currency = body.Tariff, cmp.Or(body.Currency, f.Currency)
			f.Replaces, f.Flat, f.Provider, f.ProviderStay = body.Replaces, body.Flat, body.Provider, body.ProviderStay
			f.StaleAfter, f.SortsAt = body.StaleAfter, body.SortsAt.UTC()
		}
	case fact.Waiting:
		f.WaitingSince = next.At
	case fact.BackedOut, fact.Undone:
		f.WaitingSince = time.Time{}
	case fact.Paid:
		if !f.outranked(body) {
			f.pay(next.At, body)
		}
	case fact.Validated:
		if !f.Validated(body.Offer) {
			f.Validations = append(f.Validations, Validation{body, next.At})
		}
	case fact.Waived:
		f.waive(next, body.Amount, body.LeaveBy)
	case fact.Extended:
		f.waive(next, 0, body.LeaveBy)
	case fact.Exited:
		f.exit(next, body)
	case fact.Joined:
		f.JoinedTo = body.To
	}
}

func (f *folder) passage(of fact.Fact, lane string, watched, inferred bool) Passage {
	p := Passage{At: of.At, Gate: of.Gate, Lane: lane, Fact: of.ID, Proof: Assumed}
	switch {
	case inferred:
		p.Proof = NotSeen
	case slices.Contains(f.passed, of.ID):
		p.Proof = Passed
	case watched:
		p.Proof = Unconfirmed
	}
	return p
}

func (f *folder) exit(next fact.Fact, body fact.Exited) {
	missed := body.Reason == fact.ReasonMissed
	// An exit that a gate saw outranks one that another gate inferred.
	if f.Exit != nil && (missed || f.Exit.Reason != fact.ReasonMissed) {
		return
	}
	f.Exit = &Exit{
		Passage: f.passage(next, body.Lane, body.Watched, missed), Reason: body.Reason, Charged: body.Charged, Waived: body.Waived, Rights: body.Rights,
		Unseen: body.Unseen, NoEntry: body.NoEntry, Match: body.Match, Review: body.Review, Waivers: body.Waivers, JoinedFrom: body.JoinedFrom,
	}
	if body.Match != "" {
		f.Exit.Read = next.Personal.Read
	}
}

func (f *folder) pay(at time.Time, paid fact.Paid) {
	paid.LeaveBy = paid.LeaveBy.UTC()
	switch known := f.Payment(paid.Reference); {
	case known == nil:
		f.Payments = append(f.Payments, Payment{Paid: paid, At: at})
		f.Currency = cmp.Or(f.Currency, paid.Currency)
	case paid.LeaveBy.After(known.LeaveBy):
		known.LeaveBy = paid.LeaveBy
	}
}

// amend applies what changes an exit or a payment, once all of those are known.
func (f *folder) amend(next fact.Fact) {
	exit := f.Exit
	switch body := next.Body.(type) {
	case fact.Paid:
		f.redeem(body)
	case fact.Reviewed:
		if exit != nil && exit.Review > 0 {
			exit.Charged, exit.Review, exit.Reviewed, exit.ReviewedAt = exit.Charged+body.Charged, 0, body.Charged, next.At
		}
	case fact.Rebilled:
		if exit != nil && exit.Fact == body.Of && body.Charged+body.Waived < exit.Charged+exit.Waived {
			exit.Charged, exit.Waived, exit.Rights = body.Charged, body.Waived, body.Rights
		}
	case fact.Refunded:
		p := f.Payment(body.Payment)
		if p != nil && !slices.ContainsFunc(p.Refunds, func(r Refund) bool { return r.Reference == body.Reference }) {
			at := slices.MaxFunc([]time.Time{next.At, p.At}, time.Time.Compare)
			p.Refunds = append(p.Refunds, Refund{Reference: body.Reference, At: at, Amount: min(body.Amount, p.Kept())})
		}
	}
}
