//go:build services

package ledger_test

import (
	"context"
	"log"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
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
	got(blocker.Exec(`UPDATE lots SET feed_n = feed_n`))(t)
	south := ledger.Gate{ID: "south", Lot: "central"}

	b.SetTxTimeout(100 * time.Millisecond)
	if b.Register(t.Context(), south) == nil {
		t.Fatal("a write got past a lock")
	}
	must(t, blocker.Rollback())
	b.SetTxTimeout(time.Minute)
	must(t, b.Register(t.Context(), south))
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

	must(t, b.Register(t.Context(), ledger.Gate{ID: "south", Lot: "central"}))
	close(wake)
	if <-outcome == nil {
		t.Error("the paused transaction was committed after the other")
	}
	want(t, "the gates", got(b.Gates(t.Context()))(t), []ledger.Gate{north, {ID: "south", Lot: "central"}})
}
