package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// paymentTime stands in the order's end for a paid_at that is missing, since a notice can be days late.
const (
	paymentTime    = `CASE WHEN n.paid_at <> 0 THEN n.paid_at WHEN o.expires_at < n.received_at THEN o.expires_at ELSE n.received_at END`
	selectPayments = `SELECT 'payment', n.key, n.id, '', n.order_id, n.amount, n.currency, ` + paymentTime + `, COALESCE(o.lot, ''), n.source <> $1
		FROM notices n LEFT JOIN orders o ON o.id = n.order_id WHERE n.exception <> 'id_reused'`
	// A refund that was made outside may have been in cash, or on any day before it was recorded.
	selectRefunded = `SELECT 'refund', r.id, r.their_id, r.payment, r.order_id, r.amount, r.currency, r.requested_at, r.lot,
		n.source <> $1 OR r.driver = '' OR r.their_id = '' OR r.note <> ''
		FROM refunds r JOIN notices n ON n.key = r.notice WHERE r.state <> 'failed'`
)

func scanMovement(rows *sql.Rows) (m orders.Movement, err error) {
	err = rows.Scan(&m.Type, &m.Key, &m.ID, &m.Payment, &m.Order, &m.Amount, &m.Currency, instant{&m.At}, &m.Lot, &m.Optional)
	return m, err
}

// Movements returns the online payments and their refunds in a span of time. Those of any other Source are Optional.
func (l *Ledger) Movements(ctx context.Context, source string, from, until time.Time) ([]orders.Movement, error) {
	return queryAll(ctx, l.db, scanMovement, selectPayments+` AND `+paymentTime+` BETWEEN $2 AND $3
		UNION ALL `+selectRefunded+` AND r.requested_at BETWEEN $2 AND $3 ORDER BY 2`, source, nanos(from), nanos(until)-1)
}

// MovementsOf returns the payment with an id and its refunds, or the refund with that id, whenever they were made.
func (l *Ledger) MovementsOf(ctx context.Context, id string) ([]orders.Movement, error) {
	return queryAll(ctx, l.hot, scanMovement, selectPayments+` AND n.id = $2
		UNION ALL `+selectRefunded+` AND (r.payment = $2 OR r.their_id = $2)`, "", id)
}

// Reconciled is what the comparison of one UTC day with the payment system's list found.
type Reconciled struct {
	Day         string    `json:"day" format:"date"`
	Differences int       `json:"differences"`
	CheckedAt   time.Time `json:"checked_at"`
	Note        string    `json:"note,omitempty" doc:"Why a person has accepted the differences"`
}

const selectReconciled = `SELECT day, differences, checked_at, note FROM reconciliations`

func scanReconciled(rows *sql.Rows) (r Reconciled, err error) {
	err = rows.Scan(&r.Day, &r.Differences, instant{&r.CheckedAt}, &r.Note)
	return r, err
}

// Reconciliations lists the days that have been compared, the latest first.
func (l *Ledger) Reconciliations(ctx context.Context, page Page) ([]Reconciled, error) {
	return queryAll(ctx, l.db, scanReconciled, selectReconciled+` WHERE day < $1 ORDER BY day DESC LIMIT $2`, page.before(), page.Limit)
}

// Unreconciled lists the days that need a person, the earliest first.
func (l *Ledger) Unreconciled(ctx context.Context) ([]Reconciled, error) {
	return queryAll(ctx, l.db, scanReconciled, selectReconciled+` WHERE differences > 0 AND note = '' ORDER BY day`)
}

// SaveReconciliation undoes a day's acceptance if it now has more differences.
func (l *Ledger) SaveReconciliation(ctx context.Context, day string, differences int) error {
	return l.write(ctx, func(t *tx) error {
		return t.exec(`INSERT INTO reconciliations VALUES ($1, $2, $3, '')
			ON CONFLICT (day) DO UPDATE SET differences = excluded.differences, checked_at = excluded.checked_at,
			note = CASE WHEN excluded.differences > reconciliations.differences THEN '' ELSE reconciliations.note END`, day, int64(differences), nanos(t.now()))
	})
}

// AcceptReconciliation notes why a day's differences need no more attention.
func (l *Ledger) AcceptReconciliation(ctx context.Context, day, note string) error {
	return l.write(ctx, func(t *tx) error {
		if found, err := t.change(`UPDATE reconciliations SET note = $2 WHERE day = $1`, day, prose(note)); !found {
			return orNotFound(err, "reconciliation of the day", day)
		}
		return nil
	})
}
