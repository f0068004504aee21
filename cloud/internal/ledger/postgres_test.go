//go:build services

package ledger_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/services"
)

var postgres *services.Postgres

func TestMain(m *testing.M) {
	var err error
	if postgres, err = services.StartTestPostgres(context.Background()); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := postgres.Close(); err != nil {
		log.Fatal(err)
	}
}

func emptyDatabase(t *testing.T) ledger.Options {
	return ledger.Options{URL: got(postgres.NewDatabase(t.Context()))(t)}
}

func TestAStatementThatNeverReturnsDoesNotHangTheWriter(t *testing.T) {
	b := newBooks(t)
	blocker := got(b.DB().BeginTx(t.Context(), nil))(t)
	got(blocker.Exec(`LOCK TABLE lots`))(t)
	south := ledger.Gate{ID: "south", Lot: "central"}

	b.SetTxTimeout(100 * time.Millisecond)
	if b.Register(t.Context(), south) == nil {
		t.Fatal("a write got past a lock")
	}
	must(t, blocker.Rollback())
	b.SetTxTimeout(time.Minute)
	must(t, b.Register(t.Context(), south))
}

func TestReadingAheadSeeksEachKeyThoughStatisticsAreOutOfDate(t *testing.T) {
	b := newBooks(t)
	b.park("AB123")
	// They say that every table fits a page.
	got(b.DB().Exec(`ANALYZE`))(t)
	for query, plan := range got(b.MemoPlans(t.Context()))(t) {
		if strings.Contains(plan, "Seq Scan") {
			t.Errorf("%s\nis planned as\n%s", query, plan)
		}
	}
	entries := make([]fact.Fact, 2100)
	for n := range entries {
		entries[n] = b.entry(plate.Plate(fmt.Sprintf("CD%d", n)))
	}
	b.deliver(entries...)
	plan := got(b.MemoPlans(t.Context()))(t)[ledger.SelectHeldStays]
	if !strings.Contains(plan, "stays_pkey") || !strings.Contains(plan, "facts_by_stay") {
		t.Errorf("with many stays, they are sought as\n%s", plan)
	}
}

func TestTheWriterConnectsAgainAfterTheServerDroppedIt(t *testing.T) {
	b := newBooks(t)
	// With no idle connections, the writer's is the only other one.
	b.DB().SetMaxIdleConns(0)
	got(b.DB().Exec(`SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`))(t)
	want(t, "the plate", b.stay(b.park("AB123")).Plate, "AB123")
}

func TestAReplicaPausedInATransactionHoldsUpOthersOnlyBriefly(t *testing.T) {
	b := newBooks(t)
	paused, wake := make(chan struct{}, 1), make(chan struct{})
	options := b.options
	options.Now = func() time.Time {
		select {
		case paused <- struct{}{}:
		default:
		}
		<-wake
		return time.Now()
	}
	sleeper := got(ledger.Open(t.Context(), options))(t)
	defer sleeper.Close()
	outcome := make(chan error)
	go func() { outcome <- sleeper.Unregister(t.Context(), north) }()
	<-paused

	b.SetWriterSilence(100 * time.Millisecond)
	must(t, b.Register(t.Context(), ledger.Gate{ID: "south", Lot: "central"}))
	close(wake)
	if <-outcome == nil {
		t.Error("the paused transaction was committed after the other")
	}
	want(t, "the gates", got(b.Gates(t.Context()))(t), []ledger.Gate{north, {ID: "south", Lot: "central"}})
}

func TestAReplicaCutOffWithinABatchHoldsUpOthersOnlyBriefly(t *testing.T) {
	b := newBooks(t)
	cut := got(pgconn.Connect(t.Context(), b.options.URL))(t)
	defer cut.Close(t.Context())
	// Until a batch has ended, PostgreSQL does not count its session as idle.
	batch := cut.StartPipeline(t.Context())
	batch.SendQueryParams(fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d, 0)`, cluster.WritersLock), nil, nil, nil, nil)
	batch.SendFlushRequest()
	must(t, batch.Flush())
	must(t, got(batch.GetResults())(t).(*pgconn.ResultReader).Read().Err)

	b.SetWriterSilence(100 * time.Millisecond)
	must(t, b.Register(t.Context(), ledger.Gate{ID: "south", Lot: "central"}))
	if batch.Sync() == nil && errorOf(batch.GetResults()) == nil {
		t.Error("two writers had their turn at once")
	}
}

// replicaOptions are those of another cloud on the same database.
func (b *books) replicaOptions() ledger.Options {
	options := b.options
	options.Replica = &cluster.Options{Log: slog.New(slog.DiscardHandler)}
	return options
}

func (b *books) replica(options ledger.Options) *ledger.Ledger {
	l := got(ledger.Open(b.t.Context(), options))(b.t)
	b.t.Cleanup(func() { must(b.t, l.Close()) })
	return l
}

// endTurns ends the sessions that hold a turn, whose lock alone has a single key.
func (b *books) endTurns() {
	got(b.DB().Exec(`SELECT pg_terminate_backend(pid, 30000) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND objsubid = 1 AND datname = current_database()`))(b.t)
}

// awaitBlocked returns once some work waits for a lock, or has an outcome.
func (b *books) awaitBlocked(outcome chan error) {
	for blocked := 0; blocked+len(outcome) == 0; time.Sleep(10 * time.Millisecond) {
		must(b.t, b.DB().QueryRow(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&blocked))
	}
}

func TestAnImportWhoseTurnWasLostWhileItWasPlannedIsRefused(t *testing.T) {
	b := newBooks(t)
	var l *ledger.Ledger
	options := b.replicaOptions()
	options.Now = sync.OnceValue(func() time.Time {
		witness := got(l.Cluster.Take(t.Context(), "witness"))(t)
		b.endTurns()
		<-witness.Ctx.Done()
		return b.now
	})
	l = b.replica(options)
	if errorOf(ledger.NewRights(l).ImportPasses(t.Context(), b.csv("plate,valid_until\nAB123,2027-01-01\n"))) == nil {
		t.Error("a plan was applied that another replica may have outdated")
	}
	want(t, "the passes", b.platesOfPasses(), nil)
}

func TestACloudThatLosesItsSessionWhileMigratingStillStarts(t *testing.T) {
	b := newBooks(t)
	blocker := got(b.DB().BeginTx(t.Context(), nil))(t)
	got(blocker.Exec(`LOCK TABLE goose_db_version`))(t)
	opened := make(chan error, 1)
	go func() {
		l, err := ledger.Open(t.Context(), b.replicaOptions())
		if err == nil {
			err = l.Close()
		}
		opened <- err
	}()
	b.awaitBlocked(opened)
	b.endTurns()
	must(t, blocker.Rollback())
	must(t, <-opened)
}

func TestReplicasThatStartTogetherMakeOneLedger(t *testing.T) {
	t.Parallel()
	b := &books{t: t, options: emptyDatabase(t)}
	keys := make([][]byte, 3)
	var starting errgroup.Group
	for i := range keys {
		starting.Go(func() error {
			l, err := ledger.Open(t.Context(), b.replicaOptions())
			if err != nil {
				return err
			}
			keys[i] = l.KeyFor("a test")
			return l.Close()
		})
	}
	must(t, starting.Wait())
	want(t, "their keys", keys, [][]byte{keys[0], keys[0], keys[0]})
}

func TestAWriterSeesWhatWasCommittedWhileItWaitedWhateverTheServersDefault(t *testing.T) {
	b := newBooks(t)
	got(b.DB().Exec(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database()); END $$`))(t)
	b.reopen()
	b.SetWriterSilence(time.Minute)
	other := got(b.DB().BeginTx(t.Context(), nil))(t)
	got(other.Exec(`SELECT pg_advisory_xact_lock($1, 0)`, cluster.WritersLock))(t)
	got(other.Exec(`INSERT INTO lots SELECT 'harbour', $1, feed_n, feed_hash FROM lots`, b.lotFile("harbour", 1, hourly).Text))(t)
	registered := make(chan error, 1)
	go func() { registered <- b.Register(t.Context(), ledger.Gate{ID: "south", Lot: "harbour"}) }()
	b.awaitBlocked(registered)
	must(t, other.Commit())
	must(t, <-registered)
}
