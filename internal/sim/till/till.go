// Package till is what the simulated payment systems share: their money, their clock and their faults.
package till

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Payment has its amount in the payment system's own units.
type Payment struct {
	ID, Order, Currency string
	Amount              int64
	At                  time.Time
}

// State is how a refund stands.
type State string

const (
	Pending   State = "pending"
	Succeeded State = "succeeded"
	Failed    State = "failed"
)

type Refund struct {
	// Theirs is the merchant's name for it, and is empty for one made by hand.
	ID, Theirs string
	Payment    Payment
	Amount     int64
	State      State
	At         time.Time
}

var (
	ErrNoPayment = errors.New("there is no such payment")
	ErrTooMuch   = errors.New("the refund is more than is left of the payment")
)

// Till is safe for concurrent use.
type Till struct {
	paymentPrefix, refundPrefix string

	mu       sync.Mutex
	ahead    time.Duration
	fault    Fault
	newState State
	payments []Payment
	refunds  []Refund
}

// New returns a till whose ids begin with these prefixes.
func New(paymentPrefix, refundPrefix string) *Till {
	return &Till{paymentPrefix: paymentPrefix, refundPrefix: refundPrefix, newState: Succeeded}
}

func (t *Till) Now() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Now().Add(t.ahead).UTC()
}

// Advance moves the clock, which otherwise runs with the real one.
func (t *Till) Advance(by time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ahead += by
}

// Take records a payment. Called from outside, it makes one of which no notice tells.
func (t *Till) Take(order string, amount int64, currency string) Payment {
	now := t.Now().Truncate(time.Second)
	t.mu.Lock()
	defer t.mu.Unlock()
	p := Payment{ID: fmt.Sprint(t.paymentPrefix, len(t.payments)+1), Order: order, Currency: currency, Amount: amount, At: now}
	t.payments = append(t.payments, p)
	return p
}

// Payments lists them from the first.
func (t *Till) Payments() []Payment {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.payments)
}

// Refunds lists them from the first.
func (t *Till) Refunds() []Refund {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.refunds)
}

// GiveBack makes a refund, however many have had the same name.
func (t *Till) GiveBack(theirs, payment string, amount int64) (Refund, error) {
	now := t.Now().Truncate(time.Second)
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.payments, func(p Payment) bool { return p.ID == payment })
	if i < 0 {
		return Refund{}, ErrNoPayment
	}
	left := t.payments[i].Amount
	for _, r := range t.refunds {
		if r.Payment.ID == payment && r.State != Failed {
			left -= r.Amount
		}
	}
	if amount <= 0 || amount > left {
		return Refund{}, ErrTooMuch
	}
	r := Refund{ID: fmt.Sprint(t.refundPrefix, len(t.refunds)+1), Theirs: theirs, Payment: t.payments[i], Amount: amount, State: t.newState, At: now}
	t.refunds = append(t.refunds, r)
	return r, nil
}

// BeginRefundsAs sets the state of the refunds that are made from now on.
func (t *Till) BeginRefundsAs(state State) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.newState = state
}

// MoveRefunds gives every refund that is in one state another.
func (t *Till) MoveRefunds(from, to State) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range t.refunds {
		if t.refunds[i].State == from {
			t.refunds[i].State = to
		}
	}
}
