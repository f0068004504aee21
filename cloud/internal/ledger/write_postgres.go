package ledger

import "github.com/pressly/goose/v3"

// awaitOtherWriters has replicas' transactions take turns, as SQLite's do. So no write need allow for another beside it, and
// two groups cannot deadlock over lots. PostgreSQL ends the session of a replica that is paused in its turn.
func (t *tx) awaitOtherWriters() error {
	if t.dialect != goose.DialectPostgres {
		return nil
	}
	_, err := queryOne(t.ctx, t, column[string], `SELECT set_config('idle_in_transaction_session_timeout', '5s', true) FROM pg_advisory_xact_lock(1114599295, 0)`)
	return err
}
