package cloud_test

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/released"
)

// home is where a fixture's cloud keeps its data. With no url, the ledger is SQLite in dir.
type home struct{ dir, url string }

// dialect is what the fixtures must say differently to the two databases.
type dialect struct {
	driver, listTables string
	// crash makes any deletion from the table %s fail, until mend.
	crash, mend string
}

var (
	sqlite = dialect{
		driver:     "sqlite",
		listTables: `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`,
		crash:      `CREATE TRIGGER crash BEFORE DELETE ON %s BEGIN SELECT RAISE(ABORT, 'crash'); END`,
		mend:       `DROP TRIGGER crash`,
	}
	postgres = dialect{
		driver:     "pgx",
		listTables: `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`,
		crash: `DO $do$ BEGIN
			CREATE FUNCTION crash() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'crash'; END $$;
			CREATE TRIGGER crash BEFORE DELETE ON %s FOR EACH ROW EXECUTE FUNCTION crash();
		END $do$`,
		mend: `DROP FUNCTION crash CASCADE`,
	}
)

func (h home) dialect() dialect {
	if h.url != "" {
		return postgres
	}
	return sqlite
}

func (h home) settings(more string) *config.Cloud {
	if h.url != "" {
		more = fmt.Sprintf("database.url = %q\n%s", h.url, more)
	}
	return released.Must(config.ParseCloud(filepath.Join(h.dir, "cloud.toml"), []byte("data_dir = '.'\nalerts.low_disk_mb = 0\n"+more)))
}

func (h home) run(t *testing.T, more string, broker released.Link) *released.Server {
	server := released.Start(t, func(ctx context.Context, listener net.Listener) error {
		return cloud.RunInVirtualTime(ctx, cloud.Options{Cloud: h.settings(more), Link: broker, Listener: listener, Logger: slog.New(slog.DiscardHandler)})
	})
	server.Token = strings.TrimSpace(string(released.Read(h.dir, "admin.token")))
	return server
}

func (h home) withLedger(t *testing.T, work func(*ledger.Ledger)) {
	l := released.Must(ledger.Open(t.Context(), ledger.Options{URL: h.url, Dir: h.dir}))
	defer func() { released.Check(l.Close()) }()
	work(l)
}

// query returns the one column of each row.
func (h home) query(statement string) (values []string) {
	db := released.Must(sql.Open(h.dialect().driver, cmp.Or(h.url, filepath.Join(h.dir, ledger.FileName)+"?_pragma=busy_timeout(10000)")))
	defer db.Close()
	rows, err := db.Query(statement)
	released.Check(err)
	for rows.Next() {
		var value string
		released.Check(rows.Scan(&value))
		values = append(values, value)
	}
	released.Check(errors.Join(rows.Err(), rows.Close()))
	return values
}

// countRows leaves out the settings, to which a later release may add as it opens a ledger. The keys in them are asked for one by one.
func (h home) countRows() map[string]string {
	var counts []string
	for _, table := range h.query(h.dialect().listTables) {
		if table != "settings" && !strings.HasPrefix(table, "goose") {
			counts = append(counts, fmt.Sprintf(`SELECT '%[1]s ' || count(*) FROM %[1]s`, table))
		}
	}
	byTable := map[string]string{}
	for _, row := range h.query(strings.Join(counts, " UNION ALL ")) {
		table, count, _ := strings.Cut(row, " ")
		byTable[table] = count
	}
	return byTable
}
