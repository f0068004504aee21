package ledger

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Received is a stored notice, or a gate's payment that is an exception. The latter has its reference as its ID, and no order.
type Received struct {
	Key string `json:"key"`
	orders.Notice
	Stay       uuid.UUID        `json:"stay,omitzero" doc:"Absent where the order is unknown"`
	Method     fact.Method      `json:"method" doc:"online, or how a gate took it"`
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
	// The cloud counts no payment by the method of a pay code, so such a row is always one that it disowned.
	gateException    = `CASE WHEN method = 'pay_code' THEN 'unsold_code' ELSE 'overpaid' END`
	exceptionInForce = `COALESCE(NULLIF(undelivered, ''), exception)`
	exceptionState   = `CASE WHEN ` + exceptionInForce + ` = '' THEN ''
		WHEN dismissed = ` + exceptionInForce + ` THEN 'dismissed'
		WHEN surplus > 0 OR ` + exceptionInForce + ` <> 'overpaid' AND (refunded = 0 OR refunded < amount) THEN 'open'
		WHEN refunded > 0 THEN 'refunded' ELSE 'lapsed' END`
	selectReceived = `SELECT key, id, order_id, amount, currency, paid_at, received_at, source, exception, ` + exceptionInForce + `, ` +
		exceptionState + `, surplus, refunding, refunded, note, stay, method FROM `
	storedNotices = `SELECT key, id, order_id, amount, currency, paid_at, received_at, source, exception, undelivered, dismissed, surplus,
		refunding, refunded, note, COALESCE((SELECT o.stay FROM orders o WHERE o.id = order_id), '') AS stay, 'online' AS method FROM notices`
	selectNotices = selectReceived + `(` + storedNotices + `) n`
	excepted      = ` WHERE (exception <> '' OR undelivered <> '')`
	// storedAtGates has the columns of storedNotices.
	storedAtGates = `SELECT key, reference, '', amount, currency, paid_at, found_at, '', exception, undelivered, dismissed, surplus,
		0, refunded, note, stay, method FROM (SELECT *, ` + gateException + ` AS exception, '' AS undelivered FROM gate_exceptions) g`
	selectExceptions = selectReceived + `(` + storedNotices + excepted + ` UNION ALL ` + storedAtGates + `) e`
)

func scanNotice(rows *sql.Rows) (r Received, err error) {
	var judged orders.Exception
	var surplus money.Amount
	err = rows.Scan(&r.Key, &r.ID, &r.Order, &r.Amount, &r.Currency, instant{&r.PaidAt}, instant{&r.ReceivedAt}, &r.Source,
		&judged, &r.Exception, &r.State, &surplus, &r.Refunding, &r.Refunded, &r.Note, &r.Stay, &r.Method)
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

// atGate reports whether it is a payment with no notice.
func (r Received) atGate() bool { return r.Order == "" }

// receivedByKey looks among selectNotices or selectExceptions.
func receivedByKey(ctx context.Context, from source, among, key string) (Received, error) {
	n, err := queryOne(ctx, from, scanNotice, among+` WHERE key = $1`, key)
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
	inScope, args := within(page.Scope, "lot", page.before(), page.Limit, string(state))
	// Each table gives its own page first. Otherwise every exception that there has been would be read and sorted.
	const newest = ` ORDER BY key DESC LIMIT $2`
	wanted := `key < $1 AND ` + inScope + ` AND $3 IN ('', ` + exceptionState + `)` + newest
	return queryAll(ctx, l.db, scanNotice, selectReceived+`(SELECT * FROM (`+storedNotices+excepted+` AND `+wanted+`) n
		UNION ALL SELECT * FROM (`+storedAtGates+` WHERE `+wanted+`) a) e`+newest, args...)
}

// DismissException closes an exception with no refund. Doing so again changes only the note.
func (l *Ledger) DismissException(ctx context.Context, key, note string) (Received, error) {
	return writeFor(ctx, l, func(t *tx) (Received, error) {
		n, err := receivedByKey(t.ctx, t, selectExceptions, key)
		switch {
		case err != nil:
			return n, err
		case n.State != ExceptionOpen && n.State != ExceptionDismissed:
			return n, conflict(errors.New("the exception is not open"))
		case n.Refunding > 0:
			return n, conflict(errors.New("a refund of it is pending; wait until that has ended"))
		}
		table := "notices"
		if n.atGate() {
			table = "gate_exceptions"
		}
		if err := t.exec(`UPDATE `+table+` SET dismissed = $2, note = $3 WHERE key = $1`, key, string(n.Exception), prose(note)); err != nil {
			return n, err
		}
		return receivedByKey(t.ctx, t, selectExceptions, key)
	})
}
