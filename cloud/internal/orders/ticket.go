package orders

import (
	"cmp"
	"crypto/rand"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// PriceOf is what a ticket's code costs: the gate's fee, less what the cloud knows and the offline gate does not,
// such as a payment by phone. It is 0 for a driver who has paid, and needs only the code.
func PriceOf(t paycode.Ticket, s stay.Stay, now time.Time) money.Amount {
	price := t.Amount - max(s.Paid-t.Paid, 0)
	if quote, err := s.Quote(now); err == nil && s.State() != stay.Unlisted {
		price = min(price, quote.Amount)
	}
	return max(price, 0)
}

// ForTicket is For, for a ticket that has a price.
func ForTicket(lot string, t paycode.Ticket, s stay.Stay, last *Order, now time.Time) Order {
	price := PriceOf(t, s, now)
	if last != nil && last.Reference == t.Reference() && last.Open(s, now) && last.Amount <= price {
		return *last
	}
	return Order{
		ID: rand.Text(), Lot: lot, Stay: t.Stay, Amount: price, Currency: t.Currency,
		ExpiresAt: now.Add(Hold).UTC().Truncate(time.Second), PaidBefore: s.Paid, Reference: t.Reference(),
	}
}

// ReferenceOf is that of the paid fact which a notice for the order makes.
func (o Order) ReferenceOf(n Notice) string { return cmp.Or(o.Reference, n.Reference()) }

// Flag completes the order's paid fact. A ticket may have been photographed days ago, so unless its payment is seen
// to cover the fee, the time for leaving is for its gate to give.
func (o Order) Flag(paid fact.Paid, s stay.Stay, now time.Time) fact.Paid {
	if o.Reference == "" {
		return paid
	}
	paid.Currency = o.Currency
	if quote, err := s.Quote(now); err != nil || quote.Amount > paid.Amount {
		paid.LeaveBy = fact.NoLeave
	}
	return paid
}
