package ledger

import (
	"context"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
)

// writerSilence is how long a writer may keep both PostgreSQL and another writer waiting.
const writerSilence = 5 * time.Second

// awaitOtherWriters has replicas' transactions take turns, as SQLite's do. So no write need allow for another beside it, or
// lock a row that it has read.
func (t *tx) awaitOtherWriters() error {
	if t.dialect != goose.DialectPostgres {
		return nil
	}
	waiting, stop := context.WithCancel(t.ctx)
	defer stop()
	silence := t.writerSilence
	defer time.AfterFunc(silence, func() { t.evictSilentWriters(waiting, silence) }).Stop()
	_, err := queryOne(t.ctx, t, column[bool], `SELECT TRUE FROM pg_advisory_xact_lock($1, 0)`, cluster.WritersLock)
	return err
}

// evictSilentWriters ends the session of a replica that was paused or cut off in its turn, until ctx ends. PostgreSQL's
// own timeout would miss one that stopped within a batch or a long answer, and would also hit a slow cloud that holds up nobody.
func (l *Ledger) evictSilentWriters(ctx context.Context, silence time.Duration) {
	tick := time.NewTicker(silence / 10)
	defer tick.Stop()
	for ctx.Err() == nil {
		// If this goes on failing, so does the write that waits.
		_, _ = l.db.ExecContext(ctx, `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE locktype = 'advisory' AND classid::int8 = $1 AND objsubid = 2 AND granted AND datname = current_database()
			AND wait_event_type = 'Client' AND state_change < now() - make_interval(secs => $2)`, cluster.WritersLock, silence.Seconds())
		select {
		case <-tick.C:
		case <-ctx.Done():
		}
	}
}
