package ledger

import (
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// reviewSpan is how many of a lot's facts are read at once.
const reviewSpan = 2000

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

// ReviewPayments brings surpluses up to date with the facts that have come since their notices: cash from a gate that
// was offline, a validation, an exit. It follows each lot's feed, and so costs the writer nothing unless a surplus changes.
func (l *Ledger) ReviewPayments(ctx context.Context) error {
	type unread struct {
		lot         string
		after, head int64
	}
	lots, err := queryAll(ctx, l.hot, func(rows *sql.Rows) (u unread, err error) {
		err = rows.Scan(&u.lot, &u.after, &u.head)
		return u, err
	}, `SELECT l.id, COALESCE(r.n, 0), l.feed_n FROM lots l LEFT JOIN reviewed r ON r.lot = l.id WHERE l.feed_n > COALESCE(r.n, 0)`)
	for _, u := range lots {
		for ; err == nil && u.after < u.head; u.after += reviewSpan {
			err = l.reviewFeed(ctx, u.lot, u.after, min(u.after+reviewSpan, u.head))
		}
	}
	return err
}

func (l *Ledger) reviewFeed(ctx context.Context, lot string, after, upTo int64) error {
	records, err := queryAll(ctx, l.hot, column[[]byte], `SELECT record FROM facts f WHERE lot = $1 AND n > $2 AND n <= $3
		AND EXISTS (SELECT 1 FROM orders o WHERE o.stay = f.stay AND o.paid_by <> '')`, lot, after, upTo)
	if err != nil {
		return err
	}
	var stale []uuid.UUID
	for _, record := range records {
		f, err := fact.Decode(record)
		if err != nil {
			return err
		}
		// A notice is reviewed as it is stored, with all that came before it.
		if paid, ok := f.Body.(fact.Paid); ok && paid.Method == fact.Online || f.Body.Kind() == fact.KindEntered || slices.Contains(stale, f.Stay) {
			continue
		}
		if changes, err := restate(ctx, l.hot, f.Stay); err != nil {
			return err
		} else if len(changes) > 0 {
			stale = append(stale, f.Stay)
		}
	}
	return l.write(ctx, func(t *tx) error {
		for _, id := range stale {
			if err := t.review(id); err != nil {
				return err
			}
		}
		return t.exec(`INSERT INTO reviewed VALUES ($1, $2) ON CONFLICT (lot) DO UPDATE SET n = excluded.n WHERE reviewed.n < excluded.n`, lot, upTo)
	})
}

// restate returns, by the notice's key, each surplus of a stay that is no longer as it is stored.
func restate(ctx context.Context, from source, stayID uuid.UUID) (map[string]money.Amount, error) {
	type honoured struct {
		key     string
		notice  orders.Notice
		claim   orders.Claim
		surplus money.Amount
	}
	notices, err := queryAll(ctx, from, func(rows *sql.Rows) (h honoured, err error) {
		err = rows.Scan(&h.key, &h.notice.ID, &h.claim.Asked, &h.claim.Refunding, &h.surplus)
		return h, err
	}, `SELECT n.key, n.id, o.amount, n.refunding, n.surplus FROM orders o JOIN notices n ON n.order_id = o.id
		WHERE o.stay = $1 AND n.exception IN ('', 'overpaid')`, stayID.String())
	if len(notices) == 0 {
		return nil, err
	}
	s, err := stayByID(ctx, from, stayID)
	if err != nil {
		return nil, err
	}
	claims, changes := map[string]orders.Claim{}, map[string]money.Amount{}
	for _, h := range notices {
		claims[h.notice.Reference()] = h.claim
	}
	shares, known := orders.Surplus(s.Stay, claims)
	for _, h := range notices {
		if share := shares[h.notice.Reference()]; known && share != h.surplus {
			changes[h.key] = share
		}
	}
	return changes, nil
}

// review stores a stay's surpluses. One that has grown is open again, even if it was dismissed.
func (t *tx) review(stayID uuid.UUID) error {
	changes, err := restate(t.ctx, t, stayID)
	for key, surplus := range changes {
		if err == nil {
			err = t.exec(`UPDATE notices SET exception = 'overpaid', dismissed = CASE WHEN surplus < $2 THEN '' ELSE dismissed END, surplus = $2
				WHERE key = $1`, key, int64(surplus))
		}
	}
	return err
}
