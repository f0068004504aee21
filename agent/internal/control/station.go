package control

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// ErrNotStored is a payment that frees its car, but that a power cut would lose.
var ErrNotStored = errors.New("the payment is honoured, but the gate's disk has not taken it; send it again until it has")

// Quote is a fee that stands still while a driver pays it.
type Quote struct {
	Stay uuid.UUID
	// Total is what the stay's payments come to once it is paid.
	Total   money.Amount
	Expires time.Time
}

// StationPayment is money that a pay station has taken.
type StationPayment struct {
	Quote
	// Reference is unique in the lot.
	Reference string
	Method    fact.Method
	Amount    money.Amount
}

// TakePayment records a payment once, and returns its stay. The money is in the machine
// already, so it is recorded even if it is late, short or needless, or its stay is unknown here.
func (c *Control) TakePayment(p StationPayment) (stay.Stay, error) {
	c.till.Lock()
	defer c.till.Unlock()
	stored, err := c.Journal.Store.PaidBy(p.Reference)
	if err != nil {
		return stay.Stay{}, err
	}
	s, err := c.Journal.Stay(p.Stay)
	switch known := s.Payment(p.Reference); {
	case err != nil:
		return s, err
	case known == nil && stored == uuid.Nil:
		if err := c.recordPayment(s, p); err != nil {
			return s, err
		}
		return c.Journal.Stay(p.Stay)
	case known == nil, known.Amount != p.Amount, known.Method != p.Method:
		return s, fmt.Errorf("%w: this station has used the reference for another payment", ErrRefused)
	case stored == uuid.Nil:
		return s, ErrNotStored
	}
	return s, nil
}

func (c *Control) recordPayment(s stay.Stay, p StationPayment) error {
	lot := c.Policy()
	author := c.author(lot)
	paid, err := author.Fact(p.Stay, p.flag(lot, s, author.Clock.Wall), fact.Personal{Plate: s.Plate})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if !c.Journal.Keep(paid) {
		err = ErrNotStored
	}
	c.Cloud.Hasten([]fact.Fact{paid})
	c.Log.Info("paid at a station", "stay", p.Stay, "reference", p.Reference, "amount", s.Currency.Format(p.Amount))
	return err
}

// flag gives the time for leaving from now or, where the quote has run out and the fee has risen since, from its end.
func (p StationPayment) flag(lot *policy.Policy, s stay.Stay, now time.Time) fact.Paid {
	s.Currency = cmp.Or(s.Currency, lot.Money())
	paid := lot.Payment(s, p.Reference, p.Method, p.Amount, now)
	switch due := s.Due(now); {
	case due > 0 && p.Amount >= due:
	case s.Paid+p.Amount < p.Total:
		paid.LeaveBy = fact.NoLeave
	case now.After(p.Expires):
		paid.LeaveBy = p.Expires.Add(lot.LeaveWithin).UTC()
	}
	return paid
}
