package bench

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
)

const (
	// copyStride is the days from one copy of the seed to the next, since a seed touches two dates.
	copyStride = 2
	// mostStays keeps each copy's plates its own.
	mostStays = seedStays * len(plateLetters) * len(plateLetters)
)

// A copy's rows are the seed's, with other ids, plates and dates. These SQL expressions say how a column changes: @ is the
// column, and c is the copy's row of the table copies. Feed hashes and seals are left as they are, since no page reads them.
const (
	otherID      = `c.tag || substr(@, 5)`
	otherPayment = `replace(@, 'pay-', 'pay-' || c.tag)`
	otherPlate   = `replace(@, '` + visitorPrefix + `', c.plate)`
	earlier      = `CASE WHEN @ > 0 THEN @ - c.nanos ELSE @ END`
	// The dates go from the earliest, so that none is moved twice.
	otherJSON = `replace_each(@, '"' || c.seed_tag, '"' || c.tag, 'pay-', 'pay-' || c.tag, '` + visitorPrefix + `', c.plate,
		c.seed_day0, c.day0, c.seed_day1, c.day1, c.seed_day2, c.day2)`
)

// addReplaceEach gives SQLite a function of a blob and pairs of texts. Its own replace would take most of the fill's time.
var addReplaceEach = sync.OnceValue(func() error {
	return sqlite.RegisterDeterministicScalarFunction("replace_each", -1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		text := string(args[0].([]byte))
		for pair := range slices.Chunk(args[1:], 2) {
			text = strings.ReplaceAll(text, pair[0].(string), pair[1].(string))
		}
		return []byte(text), nil
	})
})

// copied is a table, which of its rows are copied, to which copies, and the columns that change.
type copied struct {
	table, rows, copies string
	changes             map[string]string
}

var copiedTables = []copied{
	{"stays", "state <> 'inside'", "TRUE", map[string]string{"id": otherID, "plate": otherPlate, "began": earlier, "folded": otherJSON}},
	// No list reads facts, and all of them would double the fill's time. The oldest copy has its own, as does every tenth.
	{"facts", "stay IN (SELECT id FROM seed_stays)", "c.rowid % 10 = 1", map[string]string{"n": `@ + c.feed`, "id": otherID, "stay": otherID, "record": otherJSON}},
	{"payments", "TRUE", "TRUE", map[string]string{"at": earlier, "stay": otherID}},
	{"orders", "TRUE", "TRUE", map[string]string{"id": otherID, "stay": otherID, "created_at": earlier, "expires_at": earlier, "paid_by": otherPayment}},
	{"notices", "TRUE", "TRUE", map[string]string{"key": otherID, "id": otherPayment, "order_id": otherID, "paid_at": earlier, "received_at": earlier}},
	{"refunds", "TRUE", "TRUE", map[string]string{
		"id": otherID, "caller_key": otherPayment, "notice": otherID, "payment": otherPayment, "order_id": otherID, "stay": otherID, "requested_at": earlier, "ended_at": earlier,
	}},
	{"days", "TRUE", "TRUE", map[string]string{"day": `date(@, '-' || c.days || ' days')`}},
}

// multiplyPast adds copies of a stopped ledger's stays, each further back in time, and returns the file's size.
func multiplyPast(ctx context.Context, file string, copies int) (megabytes float64, err error) {
	if err := addReplaceEach(); err != nil {
		return 0, err
	}
	db, err := sql.Open("sqlite", "file:"+file+"?_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=cache_size(-500000)")
	if err != nil {
		return 0, err
	}
	db.SetMaxOpenConns(1) // Temporary tables belong to a connection.
	if err := errors.Join(addCopies(ctx, db, copies), db.Close()); err != nil {
		return 0, fmt.Errorf("cannot fill the ledger: %w", err)
	}
	ledger, err := os.Open(file)
	if err != nil {
		return 0, err
	}
	defer ledger.Close()
	info, err := ledger.Stat()
	if err != nil {
		return 0, err
	}
	// Otherwise the disk would still be taking the file while the pages are timed.
	return round(float64(info.Size()) / 1e6), ledger.Sync()
}

func addCopies(ctx context.Context, db *sql.DB, copies int) error {
	if err := describeCopies(ctx, db, copies); err != nil {
		return err
	}
	for _, t := range copiedTables {
		if _, err := db.ExecContext(ctx, `CREATE TEMP TABLE seed_`+t.table+` AS SELECT * FROM `+t.table+` WHERE `+t.rows); err != nil {
			return err
		}
	}
	for _, t := range copiedTables {
		var names string
		if err := db.QueryRowContext(ctx, `SELECT group_concat(name, ' ') FROM pragma_table_info($1)`, t.table).Scan(&names); err != nil {
			return err
		}
		columns := strings.Fields(names)
		for i, name := range columns {
			columns[i] = strings.ReplaceAll(cmp.Or(t.changes[name], "@"), "@", "s."+name)
		}
		if _, err := db.ExecContext(ctx, fmt.Sprintf(`INSERT INTO %s SELECT %s FROM copies c CROSS JOIN seed_%[1]s s WHERE %[3]s`, t.table, strings.Join(columns, ", "), t.copies)); err != nil {
			return fmt.Errorf("%s: %w", t.table, err)
		}
	}
	_, err := db.ExecContext(ctx, `UPDATE lots SET feed_n = (SELECT COALESCE(max(n), 0) FROM facts WHERE lot = lots.id);
		UPDATE reviewed SET n = (SELECT feed_n FROM lots WHERE id = reviewed.lot)`)
	return err
}

// describeCopies makes the table copies, from the oldest. A tag takes the place of the start of an id, which is its time.
func describeCopies(ctx context.Context, db *sql.DB, copies int) error {
	var (
		seedTag string
		feed    int
		first   int64
	)
	err := db.QueryRowContext(ctx, `SELECT substr(min(id), 1, 4), min(began), (SELECT max(feed_n) FROM lots) FROM stays`).Scan(&seedTag, &first, &feed)
	if err == nil {
		_, err = db.ExecContext(ctx, `CREATE TEMP TABLE copies (tag, seed_tag, plate, feed, days, nanos, seed_day0, day0, seed_day1, day1, seed_day2, day2)`)
	}
	for n := 0; err == nil && n < copies; n++ {
		days := (copies - n) * copyStride
		row := []any{copyTag(n), seedTag, "川A" + letters(n, 2), (n + 1) * feed, days, int64(days) * int64(24*time.Hour)}
		for day := range 3 {
			date := time.Unix(0, first).UTC().AddDate(0, 0, day)
			row = append(row, date.Format(time.DateOnly), date.AddDate(0, 0, -days).Format(time.DateOnly))
		}
		_, err = db.ExecContext(ctx, `INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, row...)
	}
	return err
}

// copyTag rises with n, and begins no id of this century.
func copyTag(n int) string { return fmt.Sprintf("%04x", 0x1000+n) }
