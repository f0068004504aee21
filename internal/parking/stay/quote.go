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

// Bill is a quote, with its parts as numbers.
type Bill struct {
	tariff.Quote
	fact.Rights
	// Fee is what is left to pay in all, after the Rights and before any payment.
	Fee money.Amount
	// Waived is what supervisors have let go of that, where it was not paid.
	Waived money.Amount
	// TopUp is a remainder that is waived for being too small to ask for.
	TopUp money.Amount
	// Until is the instant up to which the stay was priced.
	Until time.Time
}

// Bill returns what the stay owes at now. A paid flag is honoured until its
// leave_by, whatever the tariff says.
func (s Stay) Bill(now time.Time) (Bill, error) {
	b := Bill{Until: now}
	if s.Exit != nil {
		b.Until = s.Exit.At
	}
	if s.Frozen(b.Until) && s.WaitingSince.Before(b.Until) {
		b.Until = s.WaitingSince
	}
	flagged, priced := !b.Until.After(s.LeaveBy), true
	if s.Exit != nil {
		b.Currency, b.Rights = s.Currency, s.Exit.Rights
		b.Add("charged at the exit", s.Exit.Charged)
	} else if b.Quote, b.Rights, priced = s.fairFee(b.Until, now); !priced && !flagged {
		return b, ErrUnpriced
	}
	credit := s.credit()
	if b.Fee = b.Amount; !priced {
		b.Fee = credit
	}
	if credit > 0 {
		b.Add("paid", -min(credit, b.Amount))
	}
	if b.Waived = min(s.waivable(), b.Amount); b.Waived > 0 {
		b.Add("waived by staff", -b.Waived)
	}
	switch {
	case b.Amount == 0:
	case flagged:
		b.Add("within the time allowed for leaving", -b.Amount)
	case credit > 0 && s.Exit == nil && s.Rules != nil && b.Amount < s.Rules.WaiveBelow:
		b.TopUp = b.Amount
		b.Add("a top-up this small is waived", -b.Amount)
	}
	return b, nil
}

// Quote is the Bill as a driver sees it.
func (s Stay) Quote(now time.Time) (tariff.Quote, error) {
	b, err := s.Bill(now)
	return b.Quote, err
}

// Due is the amount of Quote, or 0 for a stay that cannot be priced.
func (s Stay) Due(now time.Time) money.Amount {
	quote, _ := s.Quote(now)
	return quote.Amount
}

// Close returns the fact that ends the stay at now. After an offline release
// what is due remains as a debt, and after a missed exit nothing was. Otherwise it is waived.
func (s Stay) Close(lane string, reason fact.Reason, now time.Time) fact.Exited {
	b, err := s.Bill(now)
	if err != nil {
		b.Fee = s.Paid
	}
	exited := fact.Exited{Lane: lane, Reason: reason, Charged: min(s.Paid, b.Fee), Waived: b.Waived + b.TopUp, Waivers: s.Waived(), Rights: b.Rights}
	switch reason {
	case fact.ReasonOffline:
		exited.Charged += b.Amount
	case fact.ReasonMissed:
		// The fee runs to an instant long after the car left, so what was taken off it means nothing.
		exited.Waived, exited.Waivers, exited.Rights = 0, 0, fact.Rights{}
	default:
		exited.Waived += b.Amount
	}
	return exited
}

// Rebill returns the fact that lowers an ended stay's bill, if its gate did not know of the pass, the bookings, the
// validations or the times that the stay now has. A right that was withdrawn, unknown to the gate, costs the driver nothing.
func (s Stay) Rebill() (fact.Rebilled, bool) {
	exit := s.Exit
	if exit == nil || exit.Reason == fact.ReasonMissed {
		return fact.Rebilled{}, false
	}
	s.Exit = nil
	b, err := s.Bill(exit.At)
	knew := b.Pass == exit.Pass && b.Revision == exit.Revision && b.Bookings == exit.Bookings && b.Validations == exit.Validations
	news := !knew && b.Covered+b.Discounted > exit.Covered+exit.Discounted || b.Retimings > exit.Retimings
	if err != nil || !news || s.Rules == nil && s.Flat == nil || b.Fee >= exit.Charged+exit.Waived {
		return fact.Rebilled{}, false
	}
	charged := min(exit.Charged, b.Fee)
	return fact.Rebilled{Of: exit.Fact, Charged: charged, Waived: b.Fee - charged, Rights: b.Rights}, true
}

// PricedElsewhere reports whether only the lot's provider knows what the stay owes.
func (s Stay) PricedElsewhere() bool { return s.Provider != "" && s.Exit == nil }
