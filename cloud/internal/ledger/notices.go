package ledger

import (
	"context"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Receipt says what came of a notice.
type Receipt struct {
	Honoured  bool             `json:"honoured" doc:"The notice paid its order"`
	Repeat    bool             `json:"repeat" doc:"It had come before, and changed nothing now"`
	Exception orders.Exception `json:"exception,omitempty"`
}

// Settle stores a checked notice, with the payment and the paid flag that follow from it.
func (l *Ledger) Settle(ctx context.Context, notice orders.Notice) (Receipt, error) {
	receipts, err := l.SettleAll(ctx, []orders.Notice{notice}, nil)
	if err != nil {
		return Receipt{}, err
	}
	return receipts[0], nil
}

// SettleAll stores notices and unusable records in one commit, and gives a receipt for each notice.
func (l *Ledger) SettleAll(ctx context.Context, notices []orders.Notice, unusable []Aside) ([]Receipt, error) {
	receipts := make([]Receipt, len(notices))
	err := l.submit(ctx, &write{batch: &batch{notices: notices}, work: func(t *tx) (err error) {
		for i := 0; err == nil && i < len(notices); i++ {
			receipts[i], err = t.settle(notices[i])
		}
		for i := 0; err == nil && i < len(unusable); i++ {
			err = t.setAside(unusable[i])
		}
		return err
	}})
	return receipts, err
}

// Replay is Settle for a notice that was read from a set-aside record, which it takes off the list.
func (l *Ledger) Replay(ctx context.Context, asideKey string, notice orders.Notice) (Receipt, error) {
	return writeFor(ctx, l, func(t *tx) (Receipt, error) {
		if err := t.closeAside(asideKey); err != nil {
			return Receipt{}, err
		}
		return t.settle(notice)
	})
}

func (t *tx) settle(n orders.Notice) (Receipt, error) {
	order, s, err := t.order(n.Order)
	if err != nil {
		return Receipt{}, err
	}
	earlier, err := t.noticesWithID(n.ID)
	if err != nil {
		return Receipt{}, err
	}
	for _, e := range earlier {
		if e.Order == n.Order && e.Amount == n.Amount && e.Currency == n.Currency {
			return Receipt{Honoured: e.Exception.Honoured(), Repeat: true, Exception: e.Exception}, nil
		}
	}
	exception := orders.Judge(n, len(earlier) > 0, order)
	if exception == "" && order.Booking != uuid.Nil {
		return t.payBooking(n, *order)
	}
	if exception == "" && order.Provider != "" {
		// An order can outlive its provider, and nobody would deliver or miss a notice for that.
		if exists, err := t.exists(ProviderName(order.Provider)); err != nil {
			return Receipt{}, err
		} else if !exists {
			exception = orders.ProviderRefused
		}
	}
	if exception == "" {
		if sold, err := t.soldAlready(*order, s.Stay); err != nil {
			return Receipt{}, err
		} else if sold {
			exception = orders.PaidTwice
		}
	}
	if exception == "" {
		return t.honour(n, *order, s.Stay)
	}
	if exception != orders.IDReused {
		// The lot is nil where the order is unknown.
		t.book(t.lots[s.Lot], books.Unapplied(t.now(), n.Currency, n.Amount))
	}
	return Receipt{Exception: exception}, t.storeNotice(ids.New(), s.Lot, n, exception, 0)
}

func (t *tx) noticesWithID(id string) ([]Received, error) {
	if seen, err := t.memos.notices.get(t, key{id: id}); !seen {
		return nil, err
	}
	return queryAll(t.ctx, t, scanNotice, selectNotices+` WHERE id = $1`, id)
}

func (t *tx) honour(n orders.Notice, order orders.Order, s stay.Stay) (Receipt, error) {
	key, lot, now, receipt := ids.New(), t.lots[order.Lot], t.now(), Receipt{Honoured: true}
	paid := order.Flag(lot.Payment(s, order.ReferenceOf(n), fact.Online, n.Amount, order.LeavingFrom(s, now)), s, now)
	if paid.Order, paid.Checkout = order.ID, n.Source; order.Reference != "" {
		paid.Notice = n.ID
	}
	surplus := order.SurplusOf(stay.Payment{Paid: paid, At: now}, s)
	if surplus > 0 {
		receipt.Exception = orders.Overpaid
	}
	if err := t.storeNotice(key, order.Lot, n, receipt.Exception, surplus); err != nil {
		return receipt, err
	}
	if err := t.exec(`UPDATE orders SET paid_by = $2 WHERE id = $1`, order.ID, n.ID); err != nil {
		return receipt, err
	}
	if order.Provider != "" {
		if err := t.tellProvider(key, n, order, s); err != nil {
			return receipt, err
		}
	}
	if err := t.author(lot, s, now, "", paid); err != nil || len(s.Payments) == 0 {
		return receipt, err
	}
	return receipt, t.review(s.ID)
}

func (t *tx) storeNotice(noticeKey uuid.UUID, lot string, n orders.Notice, exception orders.Exception, surplus money.Amount) error {
	t.memos.notices.set(key{id: n.ID}, true)
	return t.exec(`INSERT INTO notices (key, id, order_id, amount, currency, paid_at, received_at, exception, undelivered, source, surplus, lot)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', $9, $10, $11)`,
		noticeKey.String(), n.ID, n.Order, int64(n.Amount), string(n.Currency), nanos(n.PaidAt), nanos(t.now()), string(exception), n.Source, int64(surplus), lot)
}

// order returns an order, which is nil if it is unknown, and its stay. It puts their lot in t.lots.
func (t *tx) order(id string) (*orders.Order, Stay, error) {
	order, err := t.memos.orders.get(t, key{id: id})
	// The caller may change it, so it is read afresh the next time.
	if delete(t.memos.orders.known, key{id: id}); order == nil {
		return nil, Stay{}, err
	}
	if _, err := t.lot(order.Lot); err != nil {
		return nil, Stay{}, err
	}
	if order.Booking != uuid.Nil {
		return order, Stay{Lot: order.Lot}, nil
	}
	s, err := t.pricedStay(order.Stay)
	return order, s, err
}
