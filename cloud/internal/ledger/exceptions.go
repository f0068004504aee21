package ledger

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Received is a stored notice.
type Received struct {
	Key string `json:"key"`
	orders.Notice
	ReceivedAt time.Time        `json:"received_at"`
	Exception  orders.Exception `json:"exception"`
	Refundable bool             `json:"refundable" doc:"Money was taken that bought no parking, and no refund of it has been asked for"`
	ToRefund   money.Amount     `json:"refundable_amount"`
	Refunding  money.Amount     `json:"refunding" doc:"In refunds that are pending"`
	Refunded   money.Amount     `json:"refunded"`
	State      ExceptionState   `json:"state" enum:"open,refunded,dismissed,lapsed"`
	Note       string           `json:"note,omitempty"`

	// Applied says that the notice made a paid fact, even if its provider then refused it.
	Applied bool `json:"-"`
}

// ExceptionState says whether an exception still needs a person.
type ExceptionState string

const (
	ExceptionOpen      ExceptionState = "open"
	ExceptionRefunded  ExceptionState = "refunded"
	ExceptionDismissed ExceptionState = "dismissed"
	// ExceptionLapsed is a surplus that is gone: it paid for later parking, or another payment was given back.
	ExceptionLapsed ExceptionState = "lapsed"
)

const (
	exceptionInForce = `COALESCE(NULLIF(undelivered, ''), exception)`
	exceptionState   = `CASE WHEN ` + exceptionInForce + ` = '' THEN ''
		WHEN dismissed = ` + exceptionInForce + ` THEN 'dismissed'
		WHEN surplus > 0 OR ` + exceptionInForce + ` <> 'overpaid' AND (refunded = 0 OR refunded < amount) THEN 'open'
		WHEN refunded > 0 THEN 'refunded' ELSE 'lapsed' END`
	selectNotices = `SELECT key, id, order_id, amount, currency, paid_at, received_at, source, exception, ` + exceptionInForce + `, ` +
		exceptionState + `, surplus, refunding, refunded, note FROM notices`
)

func scanNotice(rows *sql.Rows) (r Received, err error) {
	var judged orders.Exception
	var surplus money.Amount
	err = rows.Scan(&r.Key, &r.ID, &r.Order, &r.Amount, &r.Currency, instant{&r.PaidAt}, instant{&r.ReceivedAt}, &r.Source,
		&judged, &r.Exception, &r.State, &surplus, &r.Refunding, &r.Refunded, &r.Note)
	r.Applied = judged.Honoured()
	switch {
	case r.State != ExceptionOpen, !r.Exception.Refundable():
	case r.Exception == orders.Overpaid:
		r.ToRefund = max(surplus-r.Refunding, 0)
	default:
		r.ToRefund = r.left()
	}
	r.Refundable = r.ToRefund > 0
	return r, err
}

// left is the most that could still be given back.
func (r Received) left() money.Amount { return r.Amount - r.Refunded - r.Refunding }

func noticeByKey(ctx context.Context, from source, key string) (Received, error) {
	n, err := queryOne(ctx, from, scanNotice, selectNotices+` WHERE key = $1`, key)
	if n == nil {
		return Received{}, orNotFound(err, "exception", key)
	}
	return *n, nil
}

// Exceptions lists those in one state or, if that is empty, in any.
func (l *Ledger) Exceptions(ctx context.Context, state ExceptionState, page Page) ([]Received, error) {
	if err := l.ReviewPayments(ctx); err != nil {
		return nil, err
	}
	return queryAll(ctx, l.db, scanNotice, selectNotices+` WHERE (exception <> '' OR undelivered <> '') AND key < $1
		AND $3 IN ('', `+exceptionState+`) ORDER BY key DESC LIMIT $2`, page.before(), page.Limit, string(state))
}

// DismissException closes an exception with no refund. Doing so again changes only the note.
func (l *Ledger) DismissException(ctx context.Context, key, note string) (Received, error) {
	return writeFor(ctx, l, func(t *tx) (Received, error) {
		n, err := noticeByKey(t.ctx, t, key)
		switch {
		case err != nil:
			return n, err
		case n.State != ExceptionOpen && n.State != ExceptionDismissed:
			return n, conflict(errors.New("the exception is not open"))
		case n.Refunding > 0:
			return n, conflict(errors.New("a refund of it is pending; wait until that has ended"))
		}
		if err := t.exec(`UPDATE notices SET dismissed = $2, note = $3 WHERE key = $1`, key, string(n.Exception), prose(note)); err != nil {
			return n, err
		}
		return noticeByKey(t.ctx, t, key)
	})
}
