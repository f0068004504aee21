// Package checkout sends drivers to a payment system, and follows their money there and back.
package checkout

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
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

// Service is safe for concurrent use.
type Service struct {
	Ledger *ledger.Ledger
	Intake *intake.Intake
}

// Begin returns where to send the driver. Asking again for one order gives the same checkout.
func (s *Service) Begin(_ context.Context, order orders.Order, _ Trip) (url string, err error) {
	if order.PaidBy != "" || !time.Now().Before(order.ExpiresAt) {
		return "", ErrOver
	}
	return "/pay/test/" + order.ID, nil
}

// Refresh asks the payment system about an order now, and stores any payment. It may be called freely.
func (s *Service) Refresh(context.Context, string) error { return nil }

// IsTest reports whether this is the checkout that takes no money.
func (s *Service) IsTest() bool { return true }

// PayTest pays an order at the test checkout. Doing so again changes nothing.
func (s *Service) PayTest(ctx context.Context, orderID string) error {
	order, err := s.Ledger.Order(ctx, orderID)
	if err == nil {
		_, err = s.Intake.Settle(ctx, orders.Notice{ID: "test-" + order.ID, Order: order.ID, Amount: order.Amount, Currency: order.Currency})
	}
	return err
}
