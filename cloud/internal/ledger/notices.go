package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Receipt says what came of a notice.
type Receipt struct {
	Honoured  bool             `json:"honoured" doc:"The notice paid its order"`
	Repeat    bool             `json:"repeat" doc:"It had come before, and changed nothing now"`
	Exception orders.Exception `json:"exception,omitempty"`
}

// Received is a stored notice.
type Received struct {
	Key string `json:"key"`
	orders.Notice
	ReceivedAt time.Time        `json:"received_at"`
	Exception  orders.Exception `json:"exception"`
	Refundable bool             `json:"refundable" doc:"Money was taken that bought no parking"`
}

const selectNotices = `SELECT key, id, order_id, amount, currency, paid_at, received_at, COALESCE(NULLIF(undelivered, ''), exception) FROM notices`

func scanNotice(rows *sql.Rows) (r Received, err error) {
	err = rows.Scan(&r.Key, &r.ID, &r.Order, &r.Amount, &r.Currency, instant{&r.PaidAt}, instant{&r.ReceivedAt}, &r.Exception)
	r.Refundable = r.Exception.Refundable()
	return r, err
}

// Settle stores a checked notice, with the payment and the paid flag that follow from it.
func (l *Ledger) Settle(ctx context.Context, notice orders.Notice) (Receipt, error) {
	return writeFor(ctx, l, func(t *tx) (Receipt, error) { return t.settle(notice) })
}

// SettleAll stores notices and unusable records in one commit, and gives a receipt for each notice.
func (l *Ledger) SettleAll(ctx context.Context, notices []orders.Notice, unusable []Aside) ([]Receipt, error) {
	return writeFor(ctx, l, func(t *tx) (receipts []Receipt, err error) {
		receipts = make([]Receipt, len(notices))
		for i := 0; err == nil && i < len(notices); i++ {
			receipts[i], err = t.settle(notices[i])
		}
		for i := 0; err == nil && i < len(unusable); i++ {
			err = t.setAside(unusable[i])
		}
		return receipts, err
	})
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
	order, s, err := t.lockedOrder(n.Order)
	if err != nil {
		return Receipt{}, err
	}
	earlier, err := queryAll(t.ctx, t, scanNotice, selectNotices+` WHERE id = $1`, n.ID)
	if err != nil {
		return Receipt{}, err
	}
	for _, e := range earlier {
		if e.Order == n.Order && e.Amount == n.Amount && e.Currency == n.Currency {
			return Receipt{Honoured: e.Exception.Honoured(), Repeat: true, Exception: e.Exception}, nil
		}
	}
	now, exception := t.now(), orders.Judge(n, len(earlier) > 0, order, s.Stay)
	if exception.Honoured() && order.Provider != "" {
		// An order can outlive its provider, and nobody would deliver or miss a notice for that.
		if exists, err := t.exists(ProviderName(order.Provider)); err != nil {
			return Receipt{}, err
		} else if !exists {
			exception = orders.ProviderRefused
		}
	}
	receipt := Receipt{Honoured: exception.Honoured(), Exception: exception}
	key := ids.New()
	err = t.exec(`INSERT INTO notices VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '')`,
		key.String(), n.ID, n.Order, int64(n.Amount), string(n.Currency), nanos(n.PaidAt), nanos(now), string(exception))
	if err != nil || !receipt.Honoured {
		return receipt, err
	}
	if err := t.exec(`UPDATE orders SET paid_by = $2 WHERE id = $1`, order.ID, n.ID); err != nil {
		return receipt, err
	}
	if order.Provider != "" {
		if err := t.tellProvider(key, n, *order, s.Stay); err != nil {
			return receipt, err
		}
	}
	lot := t.lots[order.Lot]
	// The time for leaving runs from now, so a notice that was slow to come costs the driver none of it.
	return receipt, t.author(lot, s.Stay, now, "", lot.Payment(s.Stay, "notice:"+n.ID, fact.Online, n.Amount, now))
}

// lockedOrder returns an order, which is nil if it is unknown, and its stay. Neither can change until the transaction ends.
func (t *tx) lockedOrder(id string) (*orders.Order, Stay, error) {
	order, err := orderByID(t.ctx, t, id)
	if order == nil {
		return nil, Stay{}, err
	}
	if t.lots[order.Lot] == nil {
		if _, err := t.lot(order.Lot); err != nil {
			return nil, Stay{}, err
		}
		return t.lockedOrder(id)
	}
	s, err := stayByID(t.ctx, t, order.Stay)
	return order, s, err
}

// Exceptions lists the payments that a person must look at.
func (l *Ledger) Exceptions(ctx context.Context, page Page) ([]Received, error) {
	return queryAll(ctx, l.db, scanNotice, selectNotices+` WHERE (exception <> '' OR undelivered <> '') AND key < $1 ORDER BY key DESC LIMIT $2`, page.before(), page.Limit)
}
