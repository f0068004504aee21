package stay

import (
	"errors"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Freeze is how long a fee stands still for a car that waits at an exit, so
// that queueing and paying do not tip it into the next step.
const Freeze = 10 * time.Minute

var ErrUnpriced = errors.New("the stay cannot be priced: its entry or its tariff is missing here")

// Frozen reports whether the fee stands still at now.
func (s Stay) Frozen(now time.Time) bool {
	return !s.WaitingSince.IsZero() && now.Before(s.WaitingSince.Add(Freeze))
}

// Quote returns what the stay owes at now. A paid flag is honoured until its
// leave_by, whatever the tariff says.
func (s Stay) Quote(now time.Time) (tariff.Quote, error) {
	until := now
	if s.Exit != nil {
		until = s.Exit.At
	}
	if s.Frozen(until) && s.WaitingSince.Before(until) {
		until = s.WaitingSince
	}
	covered := !until.After(s.LeaveBy)

	quote := tariff.Quote{Currency: s.Currency}
	switch {
	case s.Exit != nil:
		quote.Add("charged at the exit", s.Exit.Charged)
	case s.Entry != nil && s.Flat != nil:
		quote.Add("flat fee, with no entry on record", *s.Flat)
	case s.Entry != nil && s.Tariff == "" && s.Provider == "":
		quote.Add("entered with no tariff", 0)
	case s.Entry != nil && s.Rules != nil:
		quote = s.Rules.Price(s.Entry.At, until)
	case !covered:
		return quote, ErrUnpriced
	}
	if s.Paid > 0 {
		quote.Add("paid", -min(s.Paid, quote.Amount))
	}
	if covered && quote.Amount > 0 {
		quote.Add("within the time allowed for leaving", -quote.Amount)
	}
	return quote, nil
}

// Due is the amount of Quote, or 0 for a stay that cannot be priced.
func (s Stay) Due(now time.Time) money.Amount {
	quote, _ := s.Quote(now)
	return quote.Amount
}

// Close returns the fact that ends the stay at now. After an offline release
// what is due remains as a debt, and after a missed exit nothing was. Otherwise it is waived.
func (s Stay) Close(lane string, reason fact.Reason, now time.Time) fact.Exited {
	exited := fact.Exited{Lane: lane, Reason: reason, Charged: s.Paid}
	switch reason {
	case fact.ReasonOffline:
		exited.Charged += s.Due(now)
	case fact.ReasonMissed:
	default:
		exited.Waived = s.Due(now)
	}
	return exited
}
