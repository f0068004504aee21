package ledger

import (
	"context"
	"database/sql"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

const selectOrders = `SELECT id, lot, stay, amount, currency, paid_before, expires_at, paid_by, provider, their_order, reference, booking FROM orders`

func scanOrder(rows *sql.Rows) (o orders.Order, err error) {
	err = rows.Scan(&o.ID, &o.Lot, &o.Stay, &o.Amount, &o.Currency, &o.PaidBefore, instant{&o.ExpiresAt}, &o.PaidBy, &o.Provider, &o.TheirOrder, &o.Reference, &o.Booking)
	return o, err
}

// orderByID returns nil for a draft, as for an order that does not exist.
func orderByID(ctx context.Context, from source, id string) (*orders.Order, error) {
	order, err := queryOne(ctx, from, scanOrder, selectOrders+` WHERE id = $1`, id)
	if order == nil || order.Draft() {
		return nil, err
	}
	return order, nil
}

// scanPayableOrder leaves drafts out, as orderByID does.
func scanPayableOrder(rows *sql.Rows, into map[key]*orders.Order) error {
	order, err := scanOrder(rows)
	if !order.Draft() {
		into[key{id: order.ID}] = &order
	}
	return err
}

func lastOrder(ctx context.Context, from source, stay uuid.UUID) (*orders.Order, error) {
	return queryOne(ctx, from, scanOrder, selectOrders+` WHERE stay = $1 ORDER BY n DESC LIMIT 1`, stay.String())
}

func (l *Ledger) Order(ctx context.Context, id string) (orders.Order, error) {
	order, err := orderByID(ctx, l.hot, id)
	if order == nil {
		return orders.Order{}, orNotFound(err, "order", id)
	}
	return *order, nil
}

// OrderFor returns a stay's open order, and makes one if there is none.
func (l *Ledger) OrderFor(ctx context.Context, stayID uuid.UUID) (orders.Order, error) {
	return writeFor(ctx, l, func(t *tx) (orders.Order, error) {
		s, err := stayByID(t.ctx, t, stayID)
		if err != nil {
			return orders.Order{}, err
		}
		quote, err := s.Quote(t.now())
		if err != nil {
			return orders.Order{}, conflict(err)
		}
		return t.orderFor(s, quote)
	})
}

func (t *tx) orderFor(s Stay, quote tariff.Quote) (orders.Order, error) {
	last, err := lastOrder(t.ctx, t, s.ID)
	if err != nil {
		return orders.Order{}, err
	}
	o, err := orders.For(s.Lot, s.Stay, quote, last, t.now())
	if err != nil {
		return o, conflict(err)
	}
	return o, t.storeOrder(o)
}

func (t *tx) storeOrder(o orders.Order) error {
	return t.exec(`INSERT INTO orders VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', $9, '',
		(SELECT count(*) FROM orders WHERE stay = $3), $10, NULL) ON CONFLICT (id) DO NOTHING`,
		o.ID, o.Lot, o.Stay.String(), int64(o.Amount), string(o.Currency), int64(o.PaidBefore), nanos(t.now()), nanos(o.ExpiresAt), o.Provider, o.Reference)
}

// stay returns a stay, and puts its lot in t.lots.
func (t *tx) stay(id uuid.UUID) (Stay, error) {
	s, err := stayByID(t.ctx, t, id)
	if err == nil {
		_, err = t.lot(s.Lot)
	}
	return s, err
}
