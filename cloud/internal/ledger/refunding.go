package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Refunder is the checkout that can give money back, and the Source of the notices that it took. It is zero where there is none.
type Refunder struct{ Driver, Source string }

// refundable is a payment, and the beginnings of its refund.
type refundable struct {
	orders.Refund
	// left is the most that can be given back, and usual what is unless the request says otherwise.
	left, usual money.Amount
	source      string
}

// RequestRefund stores a refund: as pending, or as succeeded if it was made outside. A key that has come before gives its refund.
func (l *Ledger) RequestRefund(ctx context.Context, request orders.RefundRequest, by Refunder) (orders.Refund, error) {
	terms, err := json.Marshal(request)
	if err != nil {
		return orders.Refund{}, err
	}
	return writeFor(ctx, l, func(t *tx) (r orders.Refund, err error) {
		if earlier, err := t.earlierRefund(request, terms); err != nil {
			return r, err
		} else if earlier != nil {
			return *earlier, nil
		}
		p, err := t.refundable(request)
		if err != nil {
			return r, err
		}
		r = p.Refund
		asked, err := request.AmountIn(r.Currency)
		if err != nil {
			return r, refusal{orders.ErrAmount, err.Error()}
		}
		r.ID, r.Key, r.Amount, r.Reason = ids.New().String(), request.Key, cmp.Or(asked, p.usual), prose(request.Reason)
		r.By = access.Of(ctx).Name
		switch {
		case p.left <= 0:
			return r, conflict(errors.New("all of the payment has been refunded, or is being"))
		case r.Amount <= 0:
			return r, conflict(errors.New("the exception has no refundable amount; to give money back all the same, name the amount"))
		case r.Amount > p.left:
			return r, conflict(fmt.Errorf("only %s of the payment is left to refund", r.Currency.Format(p.left)))
		case request.Outside:
		case by.Driver == "" || r.Notice == "" || p.source != by.Source:
			return r, conflict(errors.New(`no checkout here took this payment; give the money back where it was taken, and record that with "outside": true`))
		default:
			r.Driver = by.Driver
		}
		if err := t.checkUnrecorded(r.Payment, request.TheirID); err != nil {
			return r, err
		}
		if err := t.storeRefund(r, terms); err != nil {
			return r, err
		}
		if request.Outside {
			return t.endRefund(r.ID, orders.Outcome{State: orders.Succeeded, TheirID: request.TheirID})
		}
		return refundByID(t.ctx, t, r.ID)
	})
}

// earlierRefund sees only the asker's lots, so another lot's keys are neither in the way nor given away.
func (t *tx) earlierRefund(request orders.RefundRequest, terms []byte) (*orders.Refund, error) {
	same, err := queryOne(t.ctx, t, scanRefund, selectRefunds+` WHERE caller_key = $1 AND terms = $2`, request.Key, terms)
	if same != nil || err != nil {
		return same, err
	}
	lots, err := queryAll(t.ctx, t, column[string], `SELECT lot FROM refunds WHERE caller_key = $1`, request.Key)
	if len(lots) > 0 && (request.Scope == nil || slices.ContainsFunc(lots, request.Scope.Covers)) {
		return nil, conflict(fmt.Errorf("key: %.70q has been used for a refund on other terms", request.Key))
	}
	return nil, err
}

// checkUnrecorded keeps one of the payment system's refunds from counting twice.
func (t *tx) checkUnrecorded(payment, theirID string) error {
	id, err := queryOne(t.ctx, t, column[string], `SELECT id FROM refunds WHERE payment = $1 AND their_id = $2 AND their_id <> ''`, payment, theirID)
	if id != nil {
		return conflict(fmt.Errorf("their_id: %.70q is already recorded, as refund %s", theirID, *id))
	}
	return err
}

// refundable finds the payment that a request names.
func (t *tx) refundable(request orders.RefundRequest) (refundable, error) {
	switch {
	case request.Exception != "":
		return t.refundableException(request.Exception)
	case request.Stay == "":
		n, err := t.noticeWithID(request.Payment)
		if n == nil {
			return refundable{}, orNotFound(err, "payment", request.Payment)
		}
		return t.refundableNotice(*n)
	}
	id, err := uuid.Parse(request.Stay)
	if err != nil {
		return refundable{}, notFound("stay", request.Stay)
	}
	return t.refundableOfStay(id, request.Payment)
}

func (t *tx) noticeWithID(id string) (*Received, error) {
	return queryOne(t.ctx, t, scanNotice, selectNotices+` WHERE id = $1 AND exception <> 'id_reused'`, id)
}

func (t *tx) refundableOfStay(id uuid.UUID, reference string) (refundable, error) {
	s, err := t.stay(id)
	if err != nil {
		return refundable{}, err
	}
	p := s.Payment(reference)
	if p == nil {
		return refundable{}, notFound("payment of this stay with the reference", reference)
	}
	if p.Method == fact.Online {
		noticeID, err := t.noticeIDOf(s.Stay, *p)
		if err != nil {
			return refundable{}, err
		}
		// A ledger that was restored from a backup can have the fact from a gate, and no notice.
		if n, err := t.noticeWithID(noticeID); err != nil {
			return refundable{}, err
		} else if n != nil {
			return t.refundableNotice(*n)
		}
	}
	refund := orders.Refund{Payment: p.Reference, Lot: s.Lot, Stay: s.ID, Currency: cmp.Or(p.Currency, s.Currency)}
	return refundable{Refund: refund, left: p.Kept(), usual: p.Kept()}, nil
}

func (t *tx) refundableNotice(n Received) (p refundable, err error) {
	if n.Exception == orders.IDReused {
		return p, conflict(errors.New("its id is that of another payment, which a refund would undo; if it is a payment of its own, take it in under another id"))
	}
	p.Refund = orders.Refund{Notice: n.Key, Payment: n.ID, Order: n.Order, Currency: n.Currency}
	p.left, p.usual, p.source = n.left(), n.left(), n.Source
	if n.Exception == orders.UnknownOrder {
		return p, nil
	}
	_, s, err := t.order(n.Order)
	p.Lot, p.Stay = s.Lot, s.ID
	return p, err
}

func (t *tx) refundableException(key string) (p refundable, err error) {
	e, err := receivedByKey(t.ctx, t, selectExceptions, key)
	switch {
	case err != nil:
	case e.atGate():
		p, err = t.refundableOfStay(e.Stay, e.ID)
	default:
		p, err = t.refundableNotice(e)
	}
	if p.usual = e.ToRefund; err != nil || e.Exception != orders.Overpaid {
		return p, err
	}
	// The stay may have changed since it was last reviewed.
	changes, err := restate(t.ctx, t, p.Stay)
	if i := slices.IndexFunc(changes, func(s share) bool { return s.key == key }); i >= 0 {
		p.usual = changes[i].surplus - e.Refunding
	}
	return p, err
}

func (t *tx) storeRefund(r orders.Refund, terms []byte) error {
	err := t.exec(`INSERT INTO refunds VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, '', 'pending', '', $13, 0, '', $14)`,
		r.ID, r.Key, terms, r.Notice, r.Payment, r.Order, r.Lot, r.Stay.String(), int64(r.Amount), string(r.Currency), r.Reason, r.Driver, nanos(t.now()), r.By)
	if err != nil || r.Notice == "" {
		return err
	}
	return errors.Join(
		t.exec(`UPDATE notices SET refunding = refunding + $2 WHERE key = $1`, r.Notice, int64(r.Amount)),
		t.exec(`UPDATE refunds SET note = $2 WHERE payment = $1 AND state = 'failed' AND note = ''`, r.Payment, "Followed by refund "+r.ID),
		// Retrying it would have the provider honour a payment that has been given back.
		t.exec(`DELETE FROM deliveries WHERE subject = $1 AND notice = $2 AND failed_at > 0`, r.Stay.String(), r.Notice),
		t.review(r.Stay),
	)
}
