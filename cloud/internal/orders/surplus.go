package orders

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Claim is what the ledger knows of an online payment, beyond its paid fact.
type Claim struct {
	// Asked is its order's amount, and Refunding the sum of its pending refunds.
	Asked, Refunding money.Amount
}

// Surplus shares what a stay has paid for nothing among its payments: first the online ones, which claims names by
// reference and which can go back without the driver, and then those at gates. It depends on the stay's facts and not on
// the clock. It reports false for a stay whose fee is not known here.
func Surplus(s stay.Stay, claims map[string]Claim) (map[string]money.Amount, bool) {
	needed, known := needed(s, claims)
	if !known {
		return nil, false
	}
	left, shares := max(s.Paid-needed, 0), map[string]money.Amount{}
	give := func(p stay.Payment, upTo money.Amount) {
		share := min(left, min(upTo, p.Kept())-shares[p.Reference])
		shares[p.Reference] += share
		left -= share
	}
	// Money that is on its way back must not be offered again under another payment.
	for _, p := range s.Payments {
		give(p, claims[p.Reference].Refunding)
	}
	for _, p := range slices.Backward(s.Payments) {
		if _, online := claims[p.Reference]; online {
			give(p, p.Amount)
		}
	}
	for _, p := range slices.Backward(s.Payments) {
		give(p, p.Amount)
	}
	return shares, true
}

// needed is the most that the driver had to pay. A payment made while an earlier one still let the car out adds nothing
// to it, even if the tariff had moved on a step.
func needed(s stay.Stay, claims map[string]Claim) (need money.Amount, known bool) {
	if s.Provider != "" {
		return 0, false
	}
	var earlier money.Amount
	var coveredUntil, billedUntil time.Time
	for _, p := range s.Payments {
		if p.Amount > 0 && p.Kept() == 0 {
			continue
		}
		if p.At.After(coveredUntil) {
			bill, err := s.Bill(p.At)
			if err != nil {
				return 0, false
			}
			asked := p.Amount
			if claim, online := claims[p.Reference]; online {
				asked = min(asked, claim.Asked)
			}
			need, coveredUntil, billedUntil = min(bill.Fee, earlier+asked), p.LeaveBy, bill.Until
		}
		earlier += p.Amount
	}
	if s.Exit != nil && billedUntil.After(coveredUntil) {
		return s.Exit.Charged, true
	}
	return need, true
}

// SurplusOf returns the part of the order's payment that buys nothing, given the stay as it stood before.
func (o Order) SurplusOf(p stay.Payment, s stay.Stay) money.Amount {
	paidMeanwhile := max(s.Paid-o.PaidBefore, 0)
	if s.Payment(p.Reference) == nil {
		s.Payments, s.Paid = append(slices.Clip(s.Payments), p), s.Paid+p.Amount
	}
	if shares, known := Surplus(s, map[string]Claim{p.Reference: {Asked: o.Amount}}); known {
		return shares[p.Reference]
	}
	return min(p.Amount, p.Amount-o.Amount+paidMeanwhile)
}
