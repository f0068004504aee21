package orders

import (
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Trip is a driver's way to the payment system and back.
type Trip struct {
	// ReturnURL is absolute. The driver comes back to it whether or not they have paid.
	ReturnURL string
	// Language is a BCP 47 tag, such as "en" or "zh".
	Language string
	// Title says what is being bought.
	Title string
}

// CancelURL is ReturnURL for a driver who turns back. It has "cancelled" in its query.
func (t Trip) CancelURL() string {
	back, err := url.Parse(t.ReturnURL)
	if err != nil {
		return t.ReturnURL
	}
	back.RawQuery = strings.TrimPrefix(back.RawQuery+"&cancelled", "&")
	return back.String()
}

// Session is a payment system's page for one order.
type Session struct{ ID, URL string }

// Stage is how far a checkout has come.
type Stage string

const (
	// Open is a checkout at which the driver can pay.
	Open Stage = "open"
	// Closed is one at which nobody can start to pay, though a payment may still come of it.
	Closed Stage = "closed"
	// Done is one about which nothing more is asked.
	Done Stage = "done"
)

// Checkout is an order at a payment system. Its Session is empty until that has answered.
type Checkout struct {
	Order Order
	Trip
	Session Session
	Driver  string
	BegunAt time.Time
	Stage   Stage
	// Overtaken says that the stay has a later order.
	Overtaken bool
	// WaitingSince is when the car came to an exit at which it still stands, or zero.
	WaitingSince time.Time
}

// Holds reports whether the driver should still be able to pay. A booking's order has the zero stay.
func (c Checkout) Holds(s stay.Stay, now time.Time) bool {
	if c.Stage != Open || c.Overtaken || !c.Order.Open(s, now) {
		return false
	}
	if c.Order.Booking != uuid.Nil {
		return true
	}
	quote, err := s.Quote(now)
	return err != nil || s.PricedElsewhere() || quote.Amount >= c.Order.Amount
}

// Awaited reports whether a car stands at an exit for want of this payment.
func (c Checkout) Awaited(now time.Time) bool {
	return !c.WaitingSince.IsZero() && now.Sub(c.WaitingSince) < time.Hour && c.Order.PaidBy == ""
}

// AskEvery says how often the payment system is asked about the checkout.
func (c Checkout) AskEvery(now time.Time) time.Duration {
	switch {
	case c.Awaited(now) && c.Stage == Open:
		return time.Second
	case c.Awaited(now), c.Stage == Open && now.Sub(c.BegunAt) < 3*time.Minute:
		return 3 * time.Second
	case c.Stage == Open && now.Before(c.Order.ExpiresAt.Add(time.Minute)):
		return 10 * time.Second
	}
	return time.Minute
}

// Afterwards is how long after its order has run out a checkout is still asked about.
const Afterwards = time.Hour
