package ledger

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// History is all that the ledger has on one stay. Each list runs from the oldest.
type History struct {
	Stay
	Facts      []fact.Fact
	Orders     []orders.Order
	Refunds    []orders.Refund
	Exceptions []Received
}

// History does not tell a stay of another lot from one that does not exist.
func (l *Ledger) History(ctx context.Context, lot string, id uuid.UUID) (h History, err error) {
	if h.Stay, err = l.Stay(ctx, id); err != nil || h.Lot != lot {
		return History{}, orNotFound(err, "stay", id.String())
	}
	var errs [4]error
	h.Facts, errs[0] = l.Facts(ctx, id)
	slices.SortFunc(h.Facts, func(a, b fact.Fact) int { return cmp.Or(a.At.Compare(b.At), bytes.Compare(a.ID[:], b.ID[:])) })
	h.Orders, errs[1] = queryAll(ctx, l.db, scanOrder, selectOrders+` WHERE stay = $1 ORDER BY n`, id.String())
	h.Orders = slices.DeleteFunc(h.Orders, orders.Order.Draft)
	h.Refunds, errs[2] = queryAll(ctx, l.db, scanRefund, selectRefunds+` WHERE stay = $1 ORDER BY id`, id.String())
	h.Exceptions, errs[3] = l.exceptionsOf(ctx, id)
	return h, errors.Join(errs[:]...)
}

// exceptionsOf finds the keys first, since no index of the notices has their stays.
func (l *Ledger) exceptionsOf(ctx context.Context, id uuid.UUID) ([]Received, error) {
	keys, err := queryAll(ctx, l.db, column[string], `SELECT n.key FROM orders o JOIN notices n ON n.order_id = o.id
		WHERE o.stay = $1 AND (n.exception <> '' OR n.undelivered <> '') UNION ALL SELECT key FROM gate_exceptions WHERE stay = $1 ORDER BY 1`, id.String())
	found := make([]Received, len(keys))
	for i := 0; err == nil && i < len(keys); i++ {
		found[i], err = receivedByKey(ctx, l.db, selectExceptions, keys[i])
	}
	return found, err
}

// CarOf returns a stay's lot and plate, which are empty if there is no such stay.
func (l *Ledger) CarOf(ctx context.Context, id uuid.UUID) (lot string, p plate.Plate, err error) {
	_, err = queryAll(ctx, l.hot, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, rows.Scan(&lot, &p) },
		`SELECT lot, plate FROM stays WHERE id = $1`, id.String())
	return lot, p, err
}

// BookingOf is CarOf for an order. It returns its booking and the first plate of that, which are empty if it has none.
func (l *Ledger) BookingOf(ctx context.Context, order string) (lot string, id uuid.UUID, p plate.Plate, err error) {
	_, err = queryAll(ctx, l.hot, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, rows.Scan(&lot, &id, &p) },
		`SELECT o.lot, y.booking, y.plate FROM orders o JOIN booked_bays y ON y.booking = o.booking AND y.n = 0 WHERE o.id = $1`, order)
	return lot, id, p, err
}
