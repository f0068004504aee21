package cloud_test

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/sync/wire"
)

const password = "the fixture's password"

var north = ledger.Gate{ID: "north", Lot: "central"}

// cloudNotes is what a reader must be told of a fixture.
type cloudNotes struct {
	Routes                  []string
	Token, Shop, Invitation string
}

func TestReleasedCloud(t *testing.T) {
	t.Parallel()
	var openAPI, metrics released.Surface
	released.Keep(t, "cloud", func(t *testing.T, dir string) {
		released.At(t, released.Written, func(t *testing.T) { openAPI, metrics = writeCloud(t, dir) })
		noteUnsampled(dir)
		released.Check(os.Remove(filepath.Join(dir, "cloud.lock")))
	}, func(t *testing.T, dir string) (answers released.Answers) {
		released.At(t, released.Opened, func(t *testing.T) { answers = readCloud(t, dir) })
		return answers
	})
	released.Promise(t, "openapi", openAPI)
	released.Promise(t, "cloud-metrics", metrics)
}

func TestALaterLedgerIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	dir := released.Copy(t, "cloud")
	query(dir, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	before := released.Read(dir, ledger.FileName)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, moved := cloud.Move(ctx, settings(dir, "database.url = 'postgres:///none?host="+dir+"'"))
	ran := cloud.Run(ctx, cloud.Options{
		Cloud: settings(dir, "listen = '127.0.0.1:0'"), Link: make(released.Link, 1), Logger: slog.New(slog.DiscardHandler), Ready: func(cloud.Addresses) { stop() },
	})
	for what, err := range map[string]error{"running": ran, "moving": moved} {
		if err == nil || !strings.Contains(err.Error(), "schema 9999") || !strings.Contains(err.Error(), "install a later boomgate-cloud") {
			t.Errorf("%s: %v", what, err)
		}
	}
	if !slices.Equal(released.Read(dir, ledger.FileName), before) {
		t.Error("the ledger was changed")
	}
}

// A ledger that has run a migration never runs it again, so an edit would reach only new ones, on SQLite or PostgreSQL.
func TestReleasedMigrationsNeverChange(t *testing.T) {
	const dir = "internal/ledger/migrations"
	s := released.Surface{}
	for _, name := range released.Must(fs.Glob(os.DirFS(dir), "*.sql")) {
		s[name] = fmt.Sprintf("SHA-256 %x", sha256.Sum256(released.Read(dir, name)))
	}
	released.Promise(t, "migrations", s)
}

func TestReleasedWebhookFields(t *testing.T) {
	s := released.Surface{}
	s.Fields("event", "json", reflect.TypeFor[events.Event]())
	s.Fields("provider's notice", "json", reflect.TypeFor[events.ProviderNotice]())
	released.Promise(t, "webhooks", s)
}

func settings(dir, more string) *config.Cloud {
	return released.Must(config.ParseCloud(filepath.Join(dir, "cloud.toml"), []byte("data_dir = '.'\nalerts.low_disk_mb = 0\n"+more)))
}

func runCloud(t *testing.T, dir, more string, broker released.Link) *released.Server {
	server := released.Start(t, func(ctx context.Context, listener net.Listener) error {
		return cloud.Run(ctx, cloud.Options{Cloud: settings(dir, more), Link: broker, Listener: listener, Logger: slog.New(slog.DiscardHandler)})
	})
	server.Token = strings.TrimSpace(string(released.Read(dir, "admin.token")))
	return server
}

func withLedger(t *testing.T, dir string, work func(*ledger.Ledger)) {
	l := released.Must(ledger.Open(t.Context(), ledger.Options{Dir: dir}))
	defer func() { released.Check(l.Close()) }()
	work(l)
}

// query returns the one column of each row.
func query(dir, statement string) (values []string) {
	db := released.Must(sql.Open("sqlite", filepath.Join(dir, ledger.FileName)+"?_pragma=busy_timeout(10000)"))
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
func countRows(dir string) map[string]string {
	var counts []string
	for _, table := range query(dir, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'goose%' AND name NOT LIKE 'sqlite%' AND name <> 'settings'`) {
		counts = append(counts, fmt.Sprintf(`SELECT '%[1]s ' || count(*) FROM %[1]s`, table))
	}
	byTable := map[string]string{}
	for _, row := range query(dir, strings.Join(counts, " UNION ALL ")) {
		table, count, _ := strings.Cut(row, " ")
		byTable[table] = count
	}
	return byTable
}

func noteUnsampled(dir string) {
	counts := countRows(dir)
	released.Unsampled("tables", slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(table string) bool { return counts[table] != "0" })...)
	owed := query(dir, `SELECT coalesce(CAST(payload AS TEXT) ->> 'type', '') FROM deliveries`)
	filter, _ := reflect.TypeFor[events.Filter]().FieldByName("Events")
	released.Unsampled("events", slices.DeleteFunc(strings.Split(filter.Tag.Get("enum"), ","), func(kind string) bool { return slices.Contains(owed, kind) })...)
}

func newKey() pki.PublicKey {
	return released.Must(pki.ParseRequest(released.Must(pki.NewRequest(released.Must(pki.NewKey())))))
}

func readCloud(t *testing.T, dir string) released.Answers {
	notes, restored := released.ReadJSON[cloudNotes](dir, "notes.json"), t.TempDir()
	taken := released.Must(cloud.Restore(t.Context(), settings(restored, ""), cloud.RestoreOptions{Path: filepath.Join(dir, "backup.zip")})).Taken
	answers := readLedger(t, dir)
	if !reflect.DeepEqual(readLedger(t, restored), answers) {
		t.Error("the backup does not hold what the ledger does")
	}
	answers["backup"] = []any{taken, string(released.Read(restored, "admin.token")), string(released.Read(restored, "notices.secret"))}
	withLedger(t, restored, func(l *ledger.Ledger) {
		gate, _, err := l.Enroll(t.Context(), released.Must(l.Authority(t.Context())), notes.Invitation, newKey(), time.Hour)
		released.Check(err)
		answers["invited"] = gate.ID
	})

	server := runCloud(t, dir, "", make(released.Link, 1))
	// What a crash cut short is finished meanwhile.
	time.Sleep(10 * time.Second)
	server.Ask(answers, notes.Routes)
	answers["imported"] = released.Decode[struct{ Passes []struct{ Holder string } }](server.Get("/api/v1" + lot + "/passes?plate=LATE1")).Passes
	server.Token = notes.Token
	server.Ask(answers, []string{"/session"})
	server.Token = ""
	server.Get(notes.Shop)
	server.Call(http.MethodPost, "/api/v1/session", fmt.Sprintf(`{"name":"ana","password":%q}`, password))
	return answers
}

// readLedger asks what no route tells, or tells only as the running cloud changes it.
func readLedger(t *testing.T, dir string) (answers released.Answers) {
	ctx := t.Context()
	withLedger(t, dir, func(l *ledger.Ledger) {
		records, end, err := l.Feed(north).After(ctx, wire.Position{}, 1<<30)
		released.Check(err)
		sum := sha256.New()
		for _, record := range records {
			sum.Write(record)
		}
		payCodes := released.Must(l.PayCodeKey(ctx, north))
		answers = released.Answers{
			"rows": countRows(dir), "feed": []any{len(records), end, fmt.Sprintf("%x", sum.Sum(nil))}, "gate's position": released.Must(l.Feed(north).Position(ctx)),
			"authority": pki.KeyOf(released.Must(l.Authority(ctx)).Certificate), "key for pay codes": payCodes[:],
			"alarms": released.Must(l.Alarms(ctx)), "last status": released.Must(l.GateReports(ctx))[0].Status,
		}
		for _, d := range released.Must(l.Destinations(ctx)) {
			answers[fmt.Sprint("secret of ", d.Name)] = []byte(d.Secret)
			for _, owed := range released.Must(l.Owed(ctx, d.Name, 0, 100)) {
				answers[fmt.Sprintf("delivery %02d", owed.N)] = owed
			}
		}
	})
	return answers
}
