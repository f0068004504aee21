package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// reviewSpan is how many of a lot's facts are read at once, and spansAtOnce how many such spans share a commit.
const reviewSpan, spansAtOnce = 2000, 64

// reviewEvery keeps the part of the feeds that a list of exceptions must wait for short.
const reviewEvery = 30 * time.Second

// KeepReviewing calls ReviewPayments from time to time, until ctx ends.
func (l *Ledger) KeepReviewing(ctx context.Context, log *slog.Logger) {
	tick := time.NewTicker(reviewEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			if err := l.ReviewPayments(ctx); err != nil && ctx.Err() == nil {
				log.Error("cannot look for stays that were paid twice", "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

// ReviewPayments brings surpluses up to date with the facts that have come since it last ran: money taken at a
// gate, a validation, an exit. It follows each lot's feed, and so costs the writer nothing unless a surplus changes.
func (l *Ledger) ReviewPayments(ctx context.Context) error {
	type unread struct {
		lot         string
		after, head int64
	}
	lots, err := queryAll(ctx, l.hot, func(rows *sql.Rows) (u unread, err error) {
		err = rows.Scan(&u.lot, &u.after, &u.head)
		return u, err
	}, `SELECT l.id, COALESCE(r.n, 0), l.feed_n FROM lots l LEFT JOIN reviewed r ON r.lot = l.id WHERE l.feed_n > COALESCE(r.n, 0)`)
	var read []reviewed
	for _, u := range lots {
		for ; err == nil && u.after < u.head; u.after += reviewSpan {
			next := reviewed{lot: u.lot, upTo: min(u.after+reviewSpan, u.head)}
			if next.stale, err = l.staleStays(ctx, u.lot, u.after, next.upTo); err != nil {
				break
			}
			// Nearly every span changes nothing, and a commit for each lot of a large fleet would take minutes.
			if read = append(read, next); len(next.stale) > 0 || len(read) == spansAtOnce {
				read, err = nil, l.saveReviews(ctx, read)
			}
		}
	}
	return errors.Join(err, l.saveReviews(ctx, read))
}

// reviewed is a span of a lot's feed that has been read, with the stays whose surpluses are out of date.
type reviewed struct {
	lot   string
	upTo  int64
	stale []uuid.UUID
}

func (l *Ledger) staleStays(ctx context.Context, lot string, after, upTo int64) (stale []uuid.UUID, err error) {
	paid, err := l.worthRestating(ctx, lot, after, upTo)
	if err != nil {
		return nil, err
	}
	for _, id := range paid {
		if changes, err := restate(ctx, l.hot, id); err != nil {
			return nil, err
		} else if len(changes) > 0 {
			stale = append(stale, id)
		}
	}
	return stale, nil
}

func (l *Ledger) saveReviews(ctx context.Context, spans []reviewed) error {
	if len(spans) == 0 {
		return nil
	}
	return l.write(ctx, func(t *tx) error {
		for _, span := range spans {
			for _, id := range span.stale {
				if err := t.review(id); err != nil {
					return err
				}
			}
			t.queue(`INSERT INTO reviewed VALUES ($1, $2) ON CONFLICT (lot) DO UPDATE SET n = excluded.n WHERE reviewed.n < excluded.n`, span.lot, span.upTo)
		}
		return nil
	})
}

// worthRestating returns the paid stays of part of a feed, less those whose row alone shows that they have no surplus.
// That is nearly all that have ended and were paid only at a gate, of which a backlog brings thousands.
func (l *Ledger) worthRestating(ctx context.Context, lot string, after, upTo int64) ([]uuid.UUID, error) {
	tariffs := map[string]*tariff.Tariff{}
	found, err := queryAll(ctx, l.hot, func(rows *sql.Rows) (id uuid.UUID, err error) {
		var folded, rules sql.RawBytes
		var rowSuffices bool
		if err := rows.Scan(&id, &folded, &rules, &rowSuffices); err != nil || !rowSuffices {
			return id, err
		}
		var s stay.Stay
		if err := json.Unmarshal(folded, &s); err != nil {
			return id, err
		}
		if s.Rules = tariffs[string(rules)]; s.Rules == nil {
			s.Rules, _ = tariff.Decode(rules) // As in scanStay.
			tariffs[string(rules)] = s.Rules
		}
		if len(changedShares(s, nil)) == 0 {
			return uuid.Nil, nil
		}
		return id, nil
	}, `SELECT s.id, s.folded, t.rules, s.state <> 'inside'
		AND NOT EXISTS (SELECT 1 FROM orders WHERE stay = s.id) AND NOT EXISTS (SELECT 1 FROM gate_exceptions WHERE stay = s.id)
		FROM stays s LEFT JOIN tariffs t ON t.hash = s.tariff WHERE s.paid > 0 AND s.id IN (SELECT stay FROM facts WHERE lot = $1 AND n > $2 AND n <= $3)`,
		lot, after, upTo)
	return slices.DeleteFunc(found, func(id uuid.UUID) bool { return id == uuid.Nil }), err
}

// share is the part of one payment that bought nothing.
type share struct {
	// key is that of its notice or its gate exception. It is empty until a gate's payment has one.
	key               string
	online            bool
	payment           stay.Payment
	claim             orders.Claim
	surplus, refunded money.Amount
}

func storedShares(ctx context.Context, from source, stayID uuid.UUID) (map[string]share, error) {
	all, err := queryAll(ctx, from, func(rows *sql.Rows) (s share, err error) {
		err = rows.Scan(&s.key, &s.online, &s.payment.Reference, &s.claim.Asked, &s.claim.Refunding, &s.surplus, &s.refunded)
		return s, err
	}, `SELECT n.key, TRUE, COALESCE(NULLIF(o.reference, ''), '`+orders.ReferencePrefix+`' || n.id), o.amount, n.refunding, n.surplus, n.refunded
		FROM orders o JOIN notices n ON n.order_id = o.id WHERE o.stay = $1 AND n.exception IN ('', 'overpaid')
		UNION ALL SELECT key, FALSE, reference, 0, 0, surplus, refunded FROM gate_exceptions WHERE stay = $1`, stayID.String())
	byReference := map[string]share{}
	for _, s := range all {
		byReference[s.payment.Reference] = s
	}
	return byReference, err
}

// restate returns each share of a stay that is no longer as it is stored.
func restate(ctx context.Context, from source, stayID uuid.UUID) ([]share, error) {
	if stayID == uuid.Nil {
		return nil, nil
	}
	stored, err := storedShares(ctx, from, stayID)
	if err != nil {
		return nil, err
	}
	s, err := stayByID(ctx, from, stayID)
	if err != nil {
		return nil, err
	}
	return changedShares(s.Stay, stored), nil
}

func changedShares(s stay.Stay, stored map[string]share) (changes []share) {
	claims := map[string]orders.Claim{}
	for reference, was := range stored {
		if was.online {
			claims[reference] = was.claim
		}
	}
	surpluses, known := orders.Surplus(s, claims)
	if !known {
		return nil
	}
	for _, p := range s.Payments {
		was := stored[p.Reference]
		is := was
		is.payment, is.surplus, is.refunded = p, surpluses[p.Reference], p.Amount-p.Kept()
		is.payment.Currency = cmp.Or(p.Currency, s.Currency)
		if is.surplus != was.surplus || was.key != "" && !was.online && is.refunded != was.refunded {
			changes = append(changes, is)
		}
	}
	return changes
}

// review stores a stay's surpluses. One that has grown is open again, even if it was dismissed.
func (t *tx) review(stayID uuid.UUID) error {
	changes, err := restate(t.ctx, t, stayID)
	for i := 0; err == nil && i < len(changes); i++ {
		err = t.saveShare(stayID, changes[i])
	}
	return err
}

func (t *tx) saveShare(stayID uuid.UUID, s share) error {
	const restated = `dismissed = CASE WHEN surplus < $2 THEN '' ELSE dismissed END, surplus = $2 WHERE key = $1`
	switch {
	case s.online:
		return t.exec(`UPDATE notices SET exception = 'overpaid', `+restated, s.key, int64(s.surplus))
	case s.key != "":
		return t.exec(`UPDATE gate_exceptions SET refunded = $3, `+restated, s.key, int64(s.surplus), int64(s.refunded))
	}
	p := s.payment
	return t.exec(`INSERT INTO gate_exceptions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, '', '', (SELECT lot FROM stays WHERE id = $2)) ON CONFLICT DO NOTHING`,
		ids.New().String(), stayID.String(), label(p.Reference), label(string(p.Method)), int64(p.Amount), label(string(p.Currency)),
		nanos(p.At), nanos(t.now()), int64(s.surplus), int64(s.refunded))
}
