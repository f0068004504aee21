package ledger

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// RecordOutcome stores a payment system's word on a refund, with the fact or the entry in the books that follows from it.
func (l *Ledger) RecordOutcome(ctx context.Context, id string, outcome orders.Outcome) (orders.Refund, error) {
	return writeFor(ctx, l, func(t *tx) (orders.Refund, error) { return t.endRefund(id, outcome) })
}

// ResolveRefund ends a pending refund on a person's word.
func (l *Ledger) ResolveRefund(ctx context.Context, id string, outcome orders.Outcome) (orders.Refund, error) {
	return writeFor(ctx, l, func(t *tx) (orders.Refund, error) {
		r, err := refundByID(t.ctx, t, id)
		switch {
		case err != nil, r.State == outcome.State:
			return r, err
		case r.State != orders.Pending:
			return r, conflict(fmt.Errorf("the refund has already ended: its state is %s", r.State))
		}
		return t.endRefund(id, outcome)
	})
}

func (t *tx) endRefund(id string, outcome orders.Outcome) (orders.Refund, error) {
	r, err := refundByID(t.ctx, t, id)
	if err != nil {
		return r, err
	}
	was := r.State
	r.State, r.TheirID = was.After(outcome.State), cmp.Or(r.TheirID, outcome.TheirID)
	if r.State != was {
		r.Failure, r.EndedAt = prose(outcome.Failure), t.now().UTC()
	}
	err = t.exec(`UPDATE refunds SET state = $2, their_id = $3, failure = $4, ended_at = $5 WHERE id = $1`, id, string(r.State), r.TheirID, r.Failure, nanos(r.EndedAt))
	if err != nil || was != orders.Pending || r.State == orders.Pending {
		return r, err
	}
	var given money.Amount
	if r.State == orders.Succeeded {
		given, err = r.Amount, t.giveBack(r)
	}
	if err == nil {
		err = t.exec(`UPDATE notices SET refunding = refunding - $2, refunded = refunded + $3,
			surplus = CASE WHEN surplus > $3 THEN surplus - $3 ELSE 0 END WHERE key = $1`, r.Notice, int64(r.Amount), int64(given))
	}
	if err != nil {
		return r, err
	}
	return r, t.review(r.Stay)
}

func (t *tx) giveBack(r orders.Refund) (err error) {
	var lot *heldLot
	if r.Lot != "" {
		if lot, err = t.lot(r.Lot); err != nil {
			return err
		}
	}
	reference := r.Payment
	if r.Notice != "" {
		n, err := receivedByKey(t.ctx, t, selectNotices, r.Notice)
		if err != nil {
			return err
		}
		if !n.Applied {
			t.book(lot, books.UnappliedRefund(t.now(), r.Currency, r.Amount))
			return nil
		}
		order, err := orderByID(t.ctx, t, n.Order)
		if order == nil {
			return orNotFound(err, "order", n.Order)
		}
		if order.Booking != uuid.Nil {
			return t.refundBooking(lot, order.Booking, r.Amount)
		}
		reference = order.ReferenceOf(n.Notice)
	}
	s, err := stayByID(t.ctx, t, r.Stay)
	if err != nil {
		return err
	}
	return t.authorFor(r.By, lot, s.Stay, t.now(), fact.Refunded{Reference: "refund:" + r.ID, Payment: reference, Amount: r.Amount})
}
