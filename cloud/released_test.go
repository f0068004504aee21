package cloud_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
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
		released.At(t, released.Written, func(t *testing.T) { openAPI, metrics = writeCloud(t, home{dir: dir}) })
		noteUnsampled(home{dir: dir})
	}, func(t *testing.T, dir string) (answers released.Answers) {
		released.At(t, released.Opened, func(t *testing.T) { answers = readSQLite(t, home{dir: dir}) })
		return answers
	})
	released.Promise(t, "openapi", openAPI)
	released.Promise(t, "cloud-metrics", metrics)
}

func TestALaterLedgerIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	dir := released.Copy(t, "cloud")
	h := home{dir: dir}
	h.query(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	before := released.Read(dir, ledger.FileName)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, moved := cloud.Move(ctx, home{dir, "postgres:///none?host=" + dir}.settings(""))
	ran := cloud.Run(ctx, cloud.Options{
		Cloud: h.settings("listen = '127.0.0.1:0'"), Link: make(released.Link, 1), Logger: slog.New(slog.DiscardHandler), Ready: func(cloud.Addresses) { stop() },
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

func noteUnsampled(h home) {
	counts := h.countRows()
	released.Unsampled("tables", slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(table string) bool { return counts[table] != "0" })...)
	owed := h.query(`SELECT coalesce(CAST(payload AS TEXT) ->> 'type', '') FROM deliveries`)
	filter, _ := reflect.TypeFor[events.Filter]().FieldByName("Events")
	released.Unsampled("events", slices.DeleteFunc(strings.Split(filter.Tag.Get("enum"), ","), func(kind string) bool { return slices.Contains(owed, kind) })...)
}

func newKey() pki.PublicKey {
	return released.Must(pki.ParseRequest(released.Must(pki.NewRequest(released.Must(pki.NewKey())))))
}

func readSQLite(t *testing.T, h home) released.Answers {
	notes, restored := released.ReadJSON[cloudNotes](h.dir, "notes.json"), home{dir: t.TempDir()}
	backup := restore(t, h.dir, restored)
	answers := readLedger(t, h)
	if !reflect.DeepEqual(readLedger(t, restored), answers) {
		t.Error("the backup does not hold what the ledger does")
	}
	answers["backup"], answers["invited"] = backup, enrollInvited(t, restored, notes)
	askCloud(t, h, notes, answers)
	return answers
}

// restore returns what a fixture's backup has besides the ledger.
func restore(t *testing.T, fixture string, to home) []any {
	taken := released.Must(cloud.Restore(t.Context(), to.settings(""), cloud.RestoreOptions{Path: filepath.Join(fixture, "backup.zip")})).Taken
	return []any{taken, string(released.Read(to.dir, "admin.token")), string(released.Read(to.dir, "notices.secret"))}
}

func enrollInvited(t *testing.T, h home, notes cloudNotes) (id string) {
	h.withLedger(t, func(l *ledger.Ledger) {
		gate, _, err := l.Enroll(t.Context(), released.Must(l.Authority(t.Context())), notes.Invitation, newKey(), time.Hour)
		released.Check(err)
		id = gate.ID
	})
	return id
}

func askCloud(t *testing.T, h home, notes cloudNotes, answers released.Answers) {
	server := h.run(t, "", make(released.Link, 1))
	// What a crash cut short is finished meanwhile.
	time.Sleep(10 * time.Second)
	server.Ask(answers, notes.Routes)
	answers["imported"] = released.Decode[struct{ Passes []struct{ Holder string } }](server.Get("/api/v1" + lot + "/passes?plate=LATE1")).Passes
	server.Token = notes.Token
	server.Ask(answers, []string{"/session"})
	server.Token = ""
	server.Get(notes.Shop)
	server.Call(http.MethodPost, "/api/v1/session", fmt.Sprintf(`{"name":"ana","password":%q}`, password))
	server.Stop()
}

// readLedger asks what no route tells, or tells only as the running cloud changes it.
func readLedger(t *testing.T, h home) (answers released.Answers) {
	ctx := t.Context()
	h.withLedger(t, func(l *ledger.Ledger) {
		records, end, err := l.Feed(north).After(ctx, wire.Position{}, 1<<30)
		released.Check(err)
		sum := sha256.New()
		for _, record := range records {
			sum.Write(record)
		}
		payCodes := released.Must(l.PayCodeKey(ctx, north))
		answers = released.Answers{
			"rows": h.countRows(), "feed": []any{len(records), end, fmt.Sprintf("%x", sum.Sum(nil))}, "gate's position": released.Must(l.Feed(north).Position(ctx)),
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
