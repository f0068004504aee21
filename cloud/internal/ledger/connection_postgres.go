package ledger

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// writerPlanning has PostgreSQL plan as SQLite does, for which the writer's queries are made: once, and by index. Planning
	// costs more than most of them, and statistics that lag behind a large import would have each key read a whole table.
	writerPlanning = `SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off`
	// replanEvery is in statements written. While a table is small, any of its indexes looks as good as the right one.
	replanEvery = 4096
)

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

// forEachKey has a query planned for one key, and run for each. OFFSET keeps the planner from making a join of it.
func forEachKey(query string) string {
	return `SELECT found.* FROM unnest($1::text[], $2::text[]) k (lot, id),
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
