package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
)

// Pretend is the System of the test checkout. Its page is the pay page's own, and calls PayTest.
type Pretend struct{}

func (Pretend) Source() string { return string(config.CheckoutTest) }

func (Pretend) Open(_ context.Context, c orders.Checkout) (orders.Session, error) {
	return orders.Session{URL: "/pay/test/" + c.Order.ID}, nil
}

func (Pretend) Look(context.Context, orders.Checkout) (Status, error) {
	return Status{Stage: orders.Open}, nil
}

func (Pretend) Close(context.Context, orders.Checkout) (Status, error) {
	return Status{Stage: orders.Done}, nil
}

func (Pretend) Refund(_ context.Context, r orders.Refund) (orders.Outcome, error) {
	return orders.Outcome{State: orders.Succeeded, TheirID: "test-" + r.ID}, nil
}

func (Pretend) Statement(context.Context, time.Time, time.Time) ([]orders.Movement, error) {
	return nil, fmt.Errorf("%w: the test checkout keeps no list", ErrUnsupported)
}

// IsTest reports whether this is the checkout that takes no money.
func (s *Service) IsTest() bool { return s.Settings.Driver == config.CheckoutTest }

// PayTest pays an order at the test checkout. Doing so again changes nothing.
func (s *Service) PayTest(ctx context.Context, orderID string) error {
	if !s.IsTest() {
		return ErrNotTest
	}
	order, err := s.Ledger.Order(ctx, orderID)
	if err != nil {
		return err
	}
	return s.Settle(ctx, orders.Notice{ID: "test-" + order.ID, Order: order.ID, Amount: order.Amount, Currency: order.Currency})
}
