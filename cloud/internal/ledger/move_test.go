//go:build services

package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

// sqliteBeside is a SQLite ledger that has one row in every table, and the options to move it.
func sqliteBeside(t *testing.T, cell func(kind string, nullable bool) string) (options ledger.Options, rows int) {
	t.Parallel()
	options = emptyDatabase(t)
	options.Dir = t.TempDir()
	l := got(ledger.Open(t.Context(), ledger.Options{Dir: options.Dir}))(t)
	defer l.Close()
	columns := got(l.DB().Query(`SELECT s.name, c.type, c."notnull" + c.pk = 0 FROM sqlite_schema s, pragma_table_info(s.name) c
		WHERE s.type = 'table' AND s.name NOT LIKE 'sqlite%' AND s.name NOT LIKE 'goose%' ORDER BY s.rowid, c.cid`))(t)
	defer columns.Close()
	var tables []string
	cells := map[string][]string{}
	for columns.Next() {
		var table, kind string
		var nullable bool
		must(t, columns.Scan(&table, &kind, &nullable))
		tables, cells[table] = append(tables, table), append(cells[table], cell(kind, nullable))
	}
	must(t, columns.Err())
	script := "BEGIN;"
	for _, table := range slices.Compact(tables) {
		script += fmt.Sprintf("DELETE FROM %[1]s; INSERT INTO %[1]s VALUES (%s);", table, strings.Join(cells[table], ","))
	}
	got(l.DB().Exec(script + "COMMIT"))(t)
	return options, len(cells)
}

func TestEveryTableMovesWithItsOddestValues(t *testing.T) {
	for name, values := range map[string]map[string]string{
		"empty":                {"TEXT": "''", "BYTEA": "x''", "BIGINT": "0"},
		"extreme":              {"TEXT": `'京\N' || char(9, 10)`, "BYTEA": "x'00ff5c00'", "BIGINT": "-9223372036854775807"},
		"stored as each other": {"TEXT": "x'41'", "BYTEA": `'{"a":"\n"}'`, "BIGINT": "9223372036854775807"},
	} {
		t.Run(name, func(t *testing.T) {
			options, rows := sqliteBeside(t, func(kind string, nullable bool) string {
				return map[bool]string{false: values[kind], true: "NULL"}[nullable]
			})
			want(t, "rows moved", got(ledger.Move(t.Context(), options))(t), rows)
		})
	}
}
