// Package checkout sends drivers to a payment system, and follows their money there and back.
package checkout

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

var (
	// ErrAmount marks an order that is too small, too large or otherwise not one that the payment system takes.
	ErrAmount = errors.New("the checkout does not take this amount")
	// ErrUnavailable marks a failure that may pass.
	ErrUnavailable = errors.New("the payment system is unavailable")
	// ErrOver marks an order that has run out, or whose stay has been paid. A new order is needed.
	ErrOver = errors.New("the order no longer holds")
	// ErrNotTest refuses PayTest where real money is taken.
	ErrNotTest = errors.New("the test checkout is off")
	// ErrSignature marks an event that did not come from the payment system.
	ErrSignature = errors.New("the signature is refused")
	// ErrUnsupported marks something that the configured checkout does not do.
	ErrUnsupported = errors.New("the checkout does not do this")
	// ErrNone refuses what needs a checkout, where none is configured.
	ErrNone = errors.New("the cloud file names no checkout")
)

// Trip is a driver's way to the payment system and back.
type Trip = orders.Trip

// System is a payment system. Any call may be made again, at any later time, and then does nothing twice.
// An error means that the outcome is unknown, unless it is ErrAmount.
type System interface {
	// Source is that of its notices.
	Source() string
	// Open returns the page on which the order can be paid.
	Open(ctx context.Context, c orders.Checkout) (orders.Session, error)
	Look(ctx context.Context, c orders.Checkout) (Status, error)
	// Close keeps the order from being paid from now on. It may find it paid already, or never opened.
	Close(ctx context.Context, c orders.Checkout) (Status, error)
	// Refund makes the refund, or says how it stands if it has been made. A refusal is an Outcome.
	Refund(ctx context.Context, r orders.Refund) (orders.Outcome, error)
	// Statement lists the payments, and the refunds that have not failed, from one instant until just before another.
	Statement(ctx context.Context, from, until time.Time) ([]orders.Movement, error)
}

// Status is how an order stands at a payment system.
type Status struct {
	Stage    orders.Stage
	Payments []orders.Notice
}

// Teller is a System whose events come in a form of its own.
type Teller interface {
	// Read verifies an event. One that does not concern Boomgate is the zero Event.
	Read(body []byte, signature string) (Event, error)
}

// Event is a payment, or a reason to ask about an order or a refund.
type Event struct {
	Payment       *orders.Notice
	Order, Refund string
}

// MaxStatement is the most lines that a statement may have.
const MaxStatement = 500_000

// ErrLongStatement ends a list that has passed MaxStatement.
var ErrLongStatement = errors.New("the statement is over the limit of 500,000 lines; take a shorter period")
