package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/retention"
)

// pricesStay reports whether a car that came before its booking's end is still inside.
func pricesStay(ctx context.Context, from source, lot string, b pass.Bay) (bool, error) {
	if b.Plate == "" {
		return false, nil
	}
	open, err := queryOne(ctx, from, column[string], `SELECT id FROM stays WHERE lot = $1 AND plate = $2 AND began < $3 AND state = 'inside' LIMIT 1`,
		lot, string(b.Plate), nanos(b.Until))
	return open != nil, err
}

// expireBayPasses blanks the booked facts whose slots have been over for a period.
func (l *Ledger) expireBayPasses(ctx context.Context, id string, c retention.Calendar, period time.Duration) error {
	old, err := queryAll(ctx, l.db, scanNumbered, `SELECT f.n, f.record FROM bay_passes b JOIN facts f ON f.lot = b.lot AND f.n = b.n
		WHERE b.lot = $1 AND b.n <= $2 AND b.plate <> ''`, id, int64(c.Horizon(period)))
	old = slices.DeleteFunc(old, func(f numbered) bool {
		return !c.EndedFor(period, retention.Lead(f.Header, f.Body.(fact.Booked)), f.n)
	})
	for some := range slices.Chunk(old, retention.Step) {
		if err != nil {
			break
		}
		err = l.write(ctx, func(t *tx) error {
			lot, err := t.lot(id)
			for i := 0; err == nil && i < len(some); i++ {
				var needed bool
				if needed, err = pricesStay(t.ctx, t, id, some[i].Body.(fact.Booked).With(some[i].Personal)); err == nil && !needed {
					err = t.blank(lot, some[i].Ref(), func(fact.Fact) fact.Depth { return fact.Wholly })
				}
			}
			return err
		})
		time.Sleep(retention.Rest)
	}
	return err
}

// spentBayPasses picks out the booked facts that an erasure takes, and reports whether it must keep any:
// those of a booking that is still to be used, or that prices the stay of a car inside.
func (r *round) spentBayPasses(ctx context.Context, loose []fact.Fact) (spent []fact.Fact, kept bool, err error) {
	inForce, err := bayPassesOf(ctx, r.hot, r.lot, r.request.Plate, pass.Dawn)
	if err != nil {
		return nil, false, err
	}
	var needed []pass.Bay
	for _, b := range inForce {
		inside, err := pricesStay(ctx, r.hot, r.lot, b)
		if err != nil {
			return nil, false, err
		}
		toCome, wasGood := b.Withdrawn.IsZero() && b.Until.After(r.now()), b.Good().From.Before(b.Good().Until)
		if toCome || inside && wasGood {
			needed = append(needed, b)
		}
	}
	for _, f := range loose {
		body, isBooked := f.Body.(fact.Booked)
		if isBooked && !slices.ContainsFunc(needed, func(b pass.Bay) bool { return b.Booking == body.Booking && b.Name == body.Name }) {
			spent = append(spent, f)
		}
	}
	return spent, len(needed) > 0, nil
}

// longOver reports whether gates can do without a booked fact, which has been in the feed for as long as they keep history.
func (f Feed) longOver(ctx context.Context, b pass.Bay) (bool, error) {
	if f.ledger.now().Sub(b.Until) < retention.History {
		return false, nil
	}
	needed, err := pricesStay(ctx, f.ledger.hot, f.gate.Lot, b)
	return !needed, err
}
