package ledger

import (
	"context"
	"database/sql"
	"errors"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

const selectRefunds = `SELECT id, caller_key, notice, payment, order_id, lot, stay, amount, currency, reason, driver,
	their_id, state, failure, requested_at, ended_at, note, requested_by FROM refunds`

func scanRefund(rows *sql.Rows) (r orders.Refund, err error) {
	err = rows.Scan(&r.ID, &r.Key, &r.Notice, &r.Payment, &r.Order, &r.Lot, &r.Stay, &r.Amount, &r.Currency, &r.Reason, &r.Driver,
		&r.TheirID, &r.State, &r.Failure, instant{&r.RequestedAt}, instant{&r.EndedAt}, &r.Note, &r.By)
	return r, err
}

func refundByID(ctx context.Context, from source, id string) (orders.Refund, error) {
	r, err := queryOne(ctx, from, scanRefund, selectRefunds+` WHERE id = $1`, id)
	if r == nil {
		return orders.Refund{}, orNotFound(err, "refund", id)
	}
	return *r, nil
}

func (l *Ledger) Refund(ctx context.Context, id string) (orders.Refund, error) {
	return refundByID(ctx, l.db, id)
}

// Refunds lists those in one state or, if that is empty, in any.
func (l *Ledger) Refunds(ctx context.Context, state orders.RefundState, page Page) ([]orders.Refund, error) {
	inScope, args := within(page.Scope, "lot", page.before(), page.Limit, string(state))
	return queryAll(ctx, l.db, scanRefund, selectRefunds+` WHERE $3 IN ('', state) AND id < $1 AND `+inScope+` ORDER BY id DESC LIMIT $2`, args...)
}

// UnsettledRefunds returns those that are pending, and the failures that nobody has dealt with.
func (l *Ledger) UnsettledRefunds(ctx context.Context) ([]orders.Refund, error) {
	return queryAll(ctx, l.hot, scanRefund, selectRefunds+` WHERE state <> 'succeeded' AND note = '' ORDER BY id`)
}

// DismissRefund notes why a refund's failure needs no more attention.
func (l *Ledger) DismissRefund(ctx context.Context, id, note string) (orders.Refund, error) {
	return writeFor(ctx, l, func(t *tx) (orders.Refund, error) {
		r, err := refundByID(t.ctx, t, id)
		if err != nil {
			return r, err
		}
		if r.State != orders.Failed && r.State != orders.Returned {
			return r, conflict(errors.New("the refund has not failed"))
		}
		r.Note = prose(note)
		return r, t.exec(`UPDATE refunds SET note = $2 WHERE id = $1`, id, r.Note)
	})
}
