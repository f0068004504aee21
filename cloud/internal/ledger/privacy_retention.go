package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Age adds running time to every lot's calendar.
func (l *Ledger) Age(ctx context.Context, elapsed time.Duration) error {
	return l.eachLot(ctx, func(id string) error {
		return l.revise(ctx, id, func(_ *tx, lot *heldLot, c retention.Calendar) (retention.Calendar, error) {
			return c.Advance(elapsed, lot.head.N), nil
		})
	})
}

// Expire blanks what has outlived its lot's period, in short transactions with a rest after each.
func (l *Ledger) Expire(ctx context.Context) error {
	return l.eachLot(ctx, func(id string) error {
		for {
			var sweep retention.Sweep
			var calendar retention.Calendar
			var period time.Duration
			err := l.revise(ctx, id, func(t *tx, lot *heldLot, c retention.Calendar) (retention.Calendar, error) {
				sweep, calendar = c.Next(&lot.Lot)
				period = lot.Retention.Plates()
				return calendar, t.sweep(lot, sweep)
			})
			if err != nil {
				return err
			}
			if sweep.From == sweep.To {
				return errors.Join(l.expireBayPasses(ctx, id, calendar, period), l.expireBookings(ctx, id, calendar.Ran, period))
			}
			time.Sleep(retention.Rest)
		}
	})
}

func (l *Ledger) eachLot(ctx context.Context, work func(lot string) error) error {
	lots, err := queryAll(ctx, l.db, column[string], `SELECT id FROM lots ORDER BY id`)
	for i := 0; ctx.Err() == nil && i < len(lots); i++ {
		err = errors.Join(err, work(lots[i]))
	}
	return err
}

// revise changes a lot's calendar, together with whatever the change writes.
func (l *Ledger) revise(ctx context.Context, id string, change func(*tx, *heldLot, retention.Calendar) (retention.Calendar, error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.write(ctx, func(t *tx) error {
		lot, err := t.lot(id)
		if err != nil {
			return err
		}
		var calendar retention.Calendar
		stored, err := queryOne(t.ctx, t, column[[]byte], `SELECT calendar FROM calendars WHERE lot = $1`, id)
		if stored != nil {
			err = json.Unmarshal(*stored, &calendar)
		}
		if err == nil {
			calendar, err = change(t, lot, calendar)
		}
		if err != nil {
			return err
		}
		encoded, err := json.Marshal(calendar)
		if err != nil {
			return err
		}
		old := calendar.Old()
		return t.exec(`INSERT INTO calendars VALUES ($1, $2, $3, $4) ON CONFLICT (lot) DO UPDATE SET old_closed = excluded.old_closed, old_open = excluded.old_open,
			calendar = excluded.calendar WHERE calendars.calendar <> excluded.calendar`, id, int64(old.Over), int64(old.Open), encoded)
	})
}

func (t *tx) sweep(lot *heldLot, sweep retention.Sweep) error {
	due, err := queryAll(t.ctx, t, scanNumbered, `SELECT n, record FROM facts WHERE lot = $1 AND n > $2 AND n <= $3`, lot.ID, sweep.From, sweep.To)
	for i := 0; err == nil && i < len(due); i++ {
		f := due[i]
		expired := retention.Lapses(f.Fact)
		if f.Stay != uuid.Nil {
			facts, latest, failure := t.together(lot, f.Ref())
			// A stay is dealt with at its latest fact.
			expired, err = latest == f.n && sweep.Expired(retention.NeedOf(stay.Fold(f.Stay, facts), facts), latest), failure
		}
		if expired && err == nil {
			err = t.blank(lot, f.Ref(), func(fact.Fact) fact.Depth { return fact.Wholly })
		}
	}
	return err
}

const (
	// busyTimeout is how many milliseconds a connection to SQLite waits for another.
	busyTimeout = 10000
	// scrubTimeout is how many Scrub may keep the writer waiting for readers.
	scrubTimeout = 20
)

// Scrub empties SQLite's log, which holds pages as they were before they were blanked. If readers are in the way, the next call tries again.
func (l *Ledger) Scrub(ctx context.Context) (err error) {
	if l.dialect != goose.DialectSQLite3 || !l.unscrubbed.Swap(false) {
		return nil
	}
	busy := true
	defer func() { l.unscrubbed.CompareAndSwap(false, busy) }()
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The first checkpoint does the copying, and holds nobody up.
	ctx = context.WithoutCancel(ctx)
	if _, err = conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA wal_checkpoint(PASSIVE); PRAGMA busy_timeout = %d`, scrubTimeout)); err == nil {
		err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(sql.NullInt64), new(sql.NullInt64))
	}
	_, restored := conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA busy_timeout = %d`, busyTimeout))
	return errors.Join(err, restored)
}
