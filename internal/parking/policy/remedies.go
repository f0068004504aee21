package policy

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func (p *Policy) prepareRemedies() error {
	p.emergency = patternsOf(p.EmergencyPlates)
	flat, flatErr := cmp.Or(p.FlatFee, "0").Minor(p.Currency)
	review, reviewErr := cmp.Or(p.ReviewOver, "0").Minor(p.Currency)
	p.Flat, p.reviewOver = money.Amount(flat), money.Amount(review)
	if p.ReviewOver == "" {
		start := time.Unix(0, 0)
		p.reviewOver = p.Tariff.Price(start, start.Add(24*time.Hour)).Amount
	}
	return errors.Join(flatErr, reviewErr)
}

// IsEmergency reports whether a plate always opens and never pays.
func (p *Policy) IsEmergency(id plate.Plate) bool {
	return p.emergency.match(id)
}

// NeedsReview reports whether the fee of a stay whose exit was missed is too large to drop unseen.
func (p *Policy) NeedsReview(fee money.Amount) bool { return fee > p.reviewOver }

// Overdue reports whether a car has waited for as long as staff are given.
func (p *Policy) Overdue(waited time.Duration) bool { return p.StaffWait > 0 && waited >= p.StaffWait }

// RemediesFor returns those for a car that has waited so long.
func (p *Policy) RemediesFor(now time.Time, waited time.Duration) config.Remedies {
	local := now.In(p.Zone)
	if !p.Overdue(waited) && slices.ContainsFunc(p.Attended, func(h config.Hours) bool { return h.Covers(local) }) {
		return p.Remedies
	}
	return p.Unattended
}

// FreshSince is the moment before which an open stay is taken for a car whose exit was missed.
func (p *Policy) FreshSince(now time.Time) time.Time {
	if p.StaleAfter == 0 {
		return time.Time{}
	}
	return now.Add(-p.StaleAfter)
}

// Free returns the spaces left, which is never below 0. It is nil for a lot with no capacity.
func (p *Policy) Free(occupied int) *int {
	if p.Capacity == 0 {
		return nil
	}
	return new(max(p.Capacity-occupied, 0))
}
