package checkout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

const (
	callWithin = 10 * time.Second
	// refreshWithin is short, since a driver is looking at a blank page meanwhile.
	refreshWithin = 3 * time.Second
	refreshEvery  = time.Second
)

// Options are all required, except Now.
type Options struct {
	Settings config.Checkout
	System   System
	Ledger   *ledger.Ledger
	Intake   *intake.Intake
	Alarms   *alarm.Set
	Log      *slog.Logger
	Now      func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	Options
	driver string
	agenda *agenda

	mu sync.Mutex
	// failingSince is when calls began to fail, or zero if the last one did not.
	failingSince time.Time
	failure      error
}

func New(options Options) *Service {
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Service{Options: options, driver: string(options.Settings.Driver), agenda: newAgenda()}
	s.Ledger.Watch(func(changes ledger.Changes) {
		for _, f := range changes.Facts {
			s.agenda.touch(f.Stay)
			if f.Body.Kind() == fact.KindPaid && s.Ledger.Cluster.Follows() {
				s.Ledger.Cluster.Tell(cluster.StayPaid, f.Stay.String())
			}
		}
	})
	s.Ledger.Cluster.Hear(cluster.OrderStirred, s.agenda.hurry)
	s.Ledger.Cluster.Hear(cluster.StayPaid, func(stay string) {
		if id, err := uuid.Parse(stay); err == nil {
			s.agenda.touch(id)
		}
	})
	return s
}

// turnOf names the turn to work on an order or a refund, which keeps calls about one from crossing.
func turnOf(id string) string { return "checkout/" + id }

// Begin returns where to send the driver. Asking again for one order gives the same checkout.
func (s *Service) Begin(ctx context.Context, order orders.Order, trip Trip) (url string, err error) {
	if least := money.Amount(s.Settings.Minimum[string(order.Currency)]); order.Amount < least {
		return "", fmt.Errorf("%w: the least is %s", ErrAmount, order.Currency.Format(least))
	}
	turn, err := s.Ledger.Cluster.Take(ctx, turnOf(order.ID))
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer turn.Release()
	ctx = turn.Ctx
	c, err := s.Ledger.BeginCheckout(ctx, order.ID, s.driver, trip)
	if err != nil {
		return "", err
	}
	if c.Driver != s.driver {
		// The order was begun before the cloud file changed. Ending it lets the driver have a new one.
		return "", errors.Join(ErrOver, s.Ledger.EndCheckout(ctx, order.ID, orders.Done))
	}
	if holds, err := s.holds(ctx, c); err != nil {
		return "", err
	} else if !holds {
		return "", ErrOver
	}
	if c.Session.URL != "" {
		return c.Session.URL, nil
	}
	session, err := call(ctx, s, func(ctx context.Context) (orders.Session, error) { return s.System.Open(ctx, c) })
	if err != nil {
		s.Log.Warn("cannot open a checkout", "order", order.ID, "error", err)
		return "", err
	}
	return session.URL, s.Ledger.SaveSession(ctx, order.ID, session)
}

func (s *Service) holds(ctx context.Context, c orders.Checkout) (_ bool, err error) {
	var stay ledger.Stay
	if c.Order.Booking == uuid.Nil {
		stay, err = s.Ledger.Stay(ctx, c.Order.Stay)
	}
	return err == nil && c.Holds(stay.Stay, s.Now()), err
}

// Refresh asks the payment system about an order now, and stores any payment. It may be called freely.
func (s *Service) Refresh(ctx context.Context, orderID string) error {
	c, err := s.Ledger.Checkout(ctx, orderID)
	if c == nil || c.Stage == orders.Done || c.Driver != s.driver || c.Order.PaidBy != "" || !s.agenda.mayRefresh(orderID, s.Now()) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, refreshWithin)
	defer cancel()
	turn, err := s.Ledger.Cluster.Take(ctx, turnOf(orderID))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer turn.Release()
	return s.follow(turn.Ctx, orderID)
}

// follow asks about an order, or closes it if it no longer holds. The caller has taken the order's turn.
func (s *Service) follow(ctx context.Context, orderID string) error {
	c, err := s.Ledger.Checkout(ctx, orderID)
	if c == nil || c.Stage == orders.Done || c.Driver != s.driver {
		return err
	}
	holds, err := s.holds(ctx, *c)
	// Nobody has been sent to a checkout that has no page.
	if err != nil || holds && c.Session.URL == "" {
		return err
	}
	ask := s.System.Look
	if c.Stage == orders.Open && !holds {
		ask = s.System.Close
	}
	status, err := call(ctx, s, func(ctx context.Context) (Status, error) { return ask(ctx, *c) })
	if err != nil {
		return err
	}
	for _, payment := range status.Payments {
		if err := s.Settle(ctx, payment); err != nil {
			return err
		}
	}
	over := s.Now().After(c.Order.ExpiresAt.Add(orders.Afterwards))
	if over || status.Stage == orders.Closed && len(status.Payments) > 0 {
		status.Stage = orders.Done
	}
	if status.Stage == orders.Open || status.Stage == c.Stage {
		return nil
	}
	return s.Ledger.EndCheckout(ctx, orderID, status.Stage)
}

// Settle stores a payment that the payment system has told of.
func (s *Service) Settle(ctx context.Context, payment orders.Notice) error {
	payment.Source = s.System.Source()
	_, err := s.Intake.Settle(ctx, payment)
	return err
}

// Hear takes an event from the payment system. Once it returns nil, any payment in it is stored.
func (s *Service) Hear(ctx context.Context, body []byte, signature string) error {
	teller, tells := s.System.(Teller)
	if !tells {
		return ErrUnsupported
	}
	event, err := teller.Read(body, signature)
	switch {
	case err != nil:
		return err
	case event.Payment != nil:
		return s.Settle(ctx, *event.Payment)
	case event.Refund != "":
		if _, err = s.sendRefund(ctx, event.Refund); errors.Is(err, ledger.ErrNotFound) {
			return nil
		}
		return err
	}
	s.agenda.hurry(event.Order)
	s.Ledger.Cluster.Tell(cluster.OrderStirred, event.Order)
	return nil
}

// Statement is the payment system's list for a period.
func (s *Service) Statement(ctx context.Context, from, until time.Time) ([]orders.Movement, error) {
	lines, err := s.System.Statement(ctx, from, until)
	if err != nil && !errors.Is(err, ErrUnsupported) && !errors.Is(err, ErrLongStatement) {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return lines, err
}

// call bounds one exchange with the payment system, and notes whether that is answering.
func call[T any](ctx context.Context, s *Service, exchange func(context.Context) (T, error)) (T, error) {
	within, cancel := context.WithTimeout(ctx, callWithin)
	defer cancel()
	answer, err := exchange(within)
	if errors.Is(err, ErrAmount) {
		return answer, err
	}
	// A caller who has left says nothing about the payment system.
	if ctx.Err() == nil {
		s.noteCall(err)
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return answer, err
}
