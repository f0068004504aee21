package ledger

import (
	"context"
	"database/sql"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

const selectCheckouts = `SELECT o.id, o.lot, o.stay, o.amount, o.currency, o.paid_before, o.expires_at, o.paid_by, o.booking,
	c.driver, c.return_url, c.language, c.title, c.begun_at, c.session, c.url, c.stage, s.waiting,
	EXISTS (SELECT 1 FROM orders later WHERE later.stay = o.stay AND later.n > o.n)
	FROM checkouts c JOIN orders o ON o.id = c.order_id LEFT JOIN stays s ON s.id = o.stay`

func scanCheckout(rows *sql.Rows) (c orders.Checkout, err error) {
	o := &c.Order
	err = rows.Scan(&o.ID, &o.Lot, &o.Stay, &o.Amount, &o.Currency, &o.PaidBefore, instant{&o.ExpiresAt}, &o.PaidBy, &o.Booking,
		&c.Driver, &c.ReturnURL, &c.Language, &c.Title, instant{&c.BegunAt}, &c.Session.ID, &c.Session.URL, &c.Stage, instant{&c.WaitingSince}, &c.Overtaken)
	return c, err
}

// Checkout returns an order's checkout, or nil.
func (l *Ledger) Checkout(ctx context.Context, orderID string) (*orders.Checkout, error) {
	return queryOne(ctx, l.hot, scanCheckout, selectCheckouts+` WHERE c.order_id = $1`, orderID)
}

// FollowedCheckouts returns a driver's checkouts that are not done.
func (l *Ledger) FollowedCheckouts(ctx context.Context, driver string) ([]orders.Checkout, error) {
	return queryAll(ctx, l.hot, scanCheckout, selectCheckouts+` WHERE c.driver = $1 AND c.stage <> 'done'`, driver)
}

// OtherDriver names a checkout besides this one to which a driver has ever been sent, or is empty.
func (l *Ledger) OtherDriver(ctx context.Context, driver string) (string, error) {
	other, err := queryOne(ctx, l.db, column[string], `SELECT driver FROM checkouts WHERE driver <> $1 LIMIT 1`, driver)
	if other == nil {
		return "", err
	}
	return *other, nil
}

// BeginCheckout returns an order's checkout, and stores one if there is none. The first trip stands, so that a call
// that is made again is the same call.
func (l *Ledger) BeginCheckout(ctx context.Context, orderID, driver string, trip orders.Trip) (c orders.Checkout, err error) {
	err = l.submit(ctx, &write{batch: &batch{checkout: orderID}, work: func(t *tx) (err error) {
		c, err = t.beginCheckout(orderID, driver, trip)
		return err
	}})
	return c, err
}

func (t *tx) beginCheckout(orderID, driver string, trip orders.Trip) (orders.Checkout, error) {
	order, err := t.memos.orders.get(t, key{id: orderID})
	if order == nil {
		return orders.Checkout{}, orNotFound(err, "order", orderID)
	}
	begun, err := t.memos.begun.get(t, key{id: orderID})
	if err != nil {
		return orders.Checkout{}, err
	}
	if !begun {
		trip.Language, trip.Title = label(trip.Language), label(trip.Title)
		fresh := orders.Checkout{Order: *order, Trip: trip, Driver: driver, BegunAt: t.now().UTC(), Stage: orders.Open}
		t.memos.begun.set(key{id: orderID}, true)
		t.queue(`INSERT INTO checkouts VALUES ($1, $2, $3, $4, $5, $6, '', '', 'open')`, orderID, driver, trip.ReturnURL, trip.Language, trip.Title, nanos(fresh.BegunAt))
		// The rest of a checkout comes from its stay.
		if order.Stay == uuid.Nil {
			return fresh, nil
		}
	}
	c, err := queryOne(t.ctx, t, scanCheckout, selectCheckouts+` WHERE c.order_id = $1`, orderID)
	if c == nil {
		return orders.Checkout{}, orNotFound(err, "order", orderID)
	}
	return *c, nil
}

func (l *Ledger) SaveSession(ctx context.Context, orderID string, session orders.Session) error {
	return l.submit(ctx, &write{batch: &batch{}, work: func(t *tx) error {
		return t.exec(`UPDATE checkouts SET session = $2, url = $3 WHERE order_id = $1`, orderID, session.ID, session.URL)
	}})
}

// EndCheckout moves a checkout on from open. Its order runs out with it, so that the driver who asks again gets one that can be paid.
func (l *Ledger) EndCheckout(ctx context.Context, orderID string, stage orders.Stage) error {
	return l.write(ctx, func(t *tx) error {
		if err := t.exec(`UPDATE checkouts SET stage = $2 WHERE order_id = $1`, orderID, string(stage)); err != nil {
			return err
		}
		return t.expireOrder(orderID)
	})
}

func (t *tx) expireOrder(id string) error {
	return t.exec(`UPDATE orders SET expires_at = $2 WHERE id = $1 AND paid_by = '' AND expires_at > $2`, id, nanos(t.now()))
}
