package ledger

import (
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// takeBack restores the order and the notice behind an online payment that a gate has handed back to a restored
// ledger. Without them, the notice would be honoured again if it were repeated, or be offered for a refund.
func (t *tx) takeBack(lot *heldLot, f fact.Fact) error {
	var reference string
	switch body := f.Body.(type) {
	case fact.Paid:
		if reference = body.Reference; body.Method != fact.Online || body.Order == "" {
			return nil
		}
		if err := t.takeBackPayment(lot, f, body); err != nil {
			return err
		}
	case fact.Refunded:
		reference = body.Payment
	case fact.Booked:
		return t.takeBackBooking(lot, f.At, body)
	default:
		return nil
	}
	s, err := stayByID(t.ctx, t, f.Stay)
	p := s.Payment(reference)
	if err != nil || p == nil || p.Kept() == p.Amount {
		return err
	}
	id, err := t.noticeIDOf(s.Stay, *p)
	if err != nil {
		return err
	}
	// A refund that is still pending here is counted when it ends.
	return t.exec(`UPDATE notices SET refunded = $2 - refunding WHERE id = $1 AND exception IN ('', 'overpaid') AND refunded + refunding < $2`,
		id, int64(p.Amount-p.Kept()))
}

func (t *tx) takeBackPayment(lot *heldLot, f fact.Fact, paid fact.Paid) error {
	noticeID, ticket := strings.TrimPrefix(paid.Reference, orders.ReferencePrefix), ""
	if paid.Notice != "" {
		noticeID, ticket = paid.Notice, paid.Reference
	}
	key, err := t.takeBackNotice(lot, orders.Notice{ID: noticeID, Order: paid.Order, Amount: paid.Amount, Currency: paid.Currency, PaidAt: f.At, Source: paid.Checkout})
	if key == "" || err != nil {
		return err
	}
	t.memos.orders.forget()
	return t.exec(`INSERT INTO orders (id, lot, stay, amount, currency, paid_before, created_at, expires_at, paid_by, provider, their_order, n, reference)
		VALUES ($1, $2, $3, $4, $5, 0, $6, $6, $7, '', '', (SELECT count(*) FROM orders WHERE stay = $3), $8)
		ON CONFLICT (id) DO UPDATE SET paid_by = excluded.paid_by WHERE orders.paid_by = ''`,
		paid.Order, lot.ID, f.Stay.String(), int64(paid.Amount), string(paid.Currency), nanos(f.At), noticeID, ticket)
}

// takeBackNotice stores a notice as honoured at its PaidAt, and returns its key. That is empty if the ledger has already dealt with it.
func (t *tx) takeBackNotice(lot *heldLot, n orders.Notice) (string, error) {
	early, err := t.noticeWithID(n.ID)
	if err != nil || early != nil && (early.Exception != orders.UnknownOrder || early.Order != n.Order || early.left() != early.Amount) {
		return "", err
	}
	if early != nil {
		// The notice was repeated before the gate came back, and was booked as money for no order.
		t.post(policy.None(), books.Unapplied(early.ReceivedAt, early.Currency, early.Amount), -1)
		return early.Key, t.exec(`UPDATE notices SET exception = '', dismissed = '', lot = $2 WHERE key = $1`, early.Key, lot.ID)
	}
	key := ids.New()
	if err := t.storeNotice(key, lot.ID, n, "", 0); err != nil {
		return "", err
	}
	return key.String(), t.exec(`UPDATE notices SET received_at = $2 WHERE key = $1`, key.String(), nanos(n.PaidAt))
}
