package stay

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Payment is one of a stay's payments, as it was first recorded but with its latest LeaveBy.
type Payment struct {
	fact.Paid
	At      time.Time `json:"at"`
	Refunds []Refund  `json:"refunds,omitempty"`
}

type Refund struct {
	Reference string       `json:"reference"`
	At        time.Time    `json:"at"`
	Amount    money.Amount `json:"amount"`
}

// Kept is what is left of the payment after its refunds.
func (p Payment) Kept() money.Amount { return p.keptAt(nil) }

// TaxKept is the tax in what is Kept.
func (p Payment) TaxKept() money.Amount { return p.Tax.Share(p.Kept(), p.Amount) }

// keptAt leaves out the refunds that came after an exit, if there is one.
func (p Payment) keptAt(exit *Exit) money.Amount {
	kept := p.Amount
	for _, refund := range p.Refunds {
		if exit == nil || refund.At.Before(exit.At) {
			kept -= refund.Amount
		}
	}
	return kept
}

// Payment finds one by its reference.
func (s Stay) Payment(reference string) *Payment {
	if i := slices.IndexFunc(s.Payments, func(p Payment) bool { return p.Reference == reference }); i >= 0 {
		return &s.Payments[i]
	}
	return nil
}

// Validation is a discount that a stay was given.
type Validation struct {
	fact.Validated
	At time.Time `json:"at"`
}

// Validated reports whether the stay has had an offer.
func (s Stay) Validated(offer string) bool {
	return slices.ContainsFunc(s.Validations, func(v Validation) bool { return v.Offer == offer })
}

// credit is what counts towards the fee. Money given back after the car has left is a gift, and makes no debt.
func (s Stay) credit() money.Amount {
	sum := s.Paid
	for _, p := range s.Payments {
		sum += p.keptAt(s.Exit) - p.Kept()
	}
	return sum
}

// total sets Paid and LeaveBy from the payments and the waivers. A payment that was wholly given back frees no car.
func (s *Stay) total() {
	s.Paid, s.LeaveBy = 0, time.Time{}
	for _, p := range s.Payments {
		s.Paid += p.Kept()
		if (p.Amount == 0 || p.keptAt(s.Exit) > 0) && p.LeaveBy.After(s.LeaveBy) && p.LeaveBy.After(fact.NoLeave) {
			s.LeaveBy = p.LeaveBy
		}
	}
	for _, w := range s.Waivers {
		if w.LeaveBy.After(s.LeaveBy) {
			s.LeaveBy = w.LeaveBy
		}
	}
}

// Before returns the stay's money as it stood just before an instant.
func (s Stay) Before(instant time.Time) Stay {
	if s.Exit != nil {
		exit := *s.Exit
		if s.Exit = &exit; !exit.At.Before(instant) {
			s.Exit = nil
		} else if !exit.ReviewedAt.Before(instant) {
			exit.Charged -= exit.Reviewed
		}
	}
	s.Payments = slices.DeleteFunc(slices.Clone(s.Payments), func(p Payment) bool { return !p.At.Before(instant) })
	for i, p := range s.Payments {
		s.Payments[i].Refunds = slices.DeleteFunc(slices.Clone(p.Refunds), func(r Refund) bool { return !r.At.Before(instant) })
	}
	s.Waivers = slices.DeleteFunc(slices.Clone(s.Waivers), func(w Waiver) bool { return !w.At.Before(instant) })
	s.total()
	return s
}
