package ledger

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// replanEvery is in statements written. A plan that was made while a table was small reads all of it, however it grows.
const replanEvery = 4096

// postgresConnection spends one round trip on any number of statements. Each is prepared once, and its plan is kept for a while.
type postgresConnection struct {
	*sql.Conn
	sincePlanning int
}

// BeginTx overrules the server's default. At a stricter level, a writer would not see what was committed while it waited for its turn.
func (c *postgresConnection) BeginTx(ctx context.Context, _ *sql.TxOptions) (*sql.Tx, error) {
	return c.Conn.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
}

func (c *postgresConnection) send(ctx context.Context, statements []statement) error {
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.query, s.args...)
	}
	if c.sincePlanning += len(statements); c.sincePlanning >= replanEvery {
		c.sincePlanning = 0
		batch.Queue(`DISCARD PLANS`)
	}
	return c.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(ctx, &batch).Close() })
}

// forEachKey has a query planned for one key, and run for each. OFFSET keeps the planner from making a join of it, which
// would read small tables whole. The subqueries hide how many keys there are, or it would plan each call afresh.
func forEachKey(query string) string {
	return `SELECT found.* FROM unnest((SELECT $1::text[]), (SELECT $2::text[])) k (lot, id),
		LATERAL (WITH wanted AS NOT MATERIALIZED (SELECT k.lot, k.id) SELECT * FROM (` + query + `) q OFFSET 0) found`
}

func (c *postgresConnection) lookUp(ctx context.Context, query string, keys []key) (*sql.Rows, error) {
	lots, ids := make([]string, len(keys)), make([]string, len(keys))
	for i, k := range keys {
		lots[i], ids[i] = k.lot, k.id
	}
	return c.QueryContext(ctx, forEachKey(query), lots, ids)
}

func (c *postgresConnection) discard() { discard(c.Conn) }
