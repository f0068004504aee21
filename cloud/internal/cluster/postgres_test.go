//go:build services

package cluster_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	must(t, rig.Await(t.Context(), time.Minute, func() error { return map[bool]error{false: errors.New("never " + what)}[holds()] }))
}

func join(t *testing.T, options cluster.Options) *cluster.Cluster {
	t.Helper()
	c, err := cluster.Join(t.Context(), options)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestOnPostgreSQL(t *testing.T) {
	server, err := services.StartTestPostgres(context.Background())
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	for name, test := range map[string]func(*testing.T, cluster.Options){
		"a turn and the lead go with the session": turnAndLeadGoWithTheSession, "a sole cloud is refused": soleCloudIsRefused, "other secrets are reported": otherSecretsAreReported,
		"news that was not told is made up for": untoldNewsIsMadeUpFor, "a server's idle timeout spares the listener": idleTimeoutSparesTheListener,
		"nothing begins after a pause": nothingBeginsAfterAPause,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, err := server.NewDatabase(t.Context())
			must(t, err)
			database, err := pgx.ParseConfig(url)
			must(t, err)
			test(t, cluster.Options{Database: database, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
		})
	}
}

func turnAndLeadGoWithTheSession(t *testing.T, options cluster.Options) {
	first, second := join(t, options), join(t, options)
	terms := make(chan context.Context, 1)
	go first.WhileLeading(t.Context(), func(term context.Context) { terms <- term })
	term := <-terms
	turn, err := first.Take(t.Context(), "refund")
	must(t, err)
	for _, c := range []*cluster.Cluster{first, second} {
		if again, err := c.Try(t.Context(), "refund"); again != nil || err != nil {
			t.Fatalf("replica %d took a turn that was taken: %v", c.Number(), err)
		}
	}
	if !second.Follows() || second.Leads() {
		t.Fatal("the second replica does not follow")
	}

	// Only a turn's lock has a single key.
	admin, err := pgx.ConnectConfig(t.Context(), options.Database)
	must(t, err)
	defer admin.Close(t.Context())
	_, err = admin.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	must(t, err)
	<-turn.Ctx.Done()
	asked := time.Now()
	if _, err := first.Take(t.Context(), "import"); err != nil && time.Since(asked) < cluster.SeatWithin {
		t.Fatalf("a request did not wait for the next session: %v", err)
	}
	next, err := second.Take(t.Context(), "refund")
	must(t, err)
	<-term.Done()
	await(t, "back", func() bool { return first.Size() == 2 && second.Size() == 2 && first.Leads() != second.Leads() })
	turn.Release()
	if again, err := first.Try(t.Context(), "refund"); again != nil || err != nil {
		t.Fatalf("giving up a turn that was lost has freed another's: %v", err)
	}
	next.Release()
	_, err = first.Take(t.Context(), "refund")
	must(t, err)
}

func soleCloudIsRefused(t *testing.T, options cluster.Options) {
	join(t, options)
	options.Sole = true
	// The wait for a crashed cloud's session to end passes in two tries.
	now := time.Now()
	options.SetClock(func() time.Time { now = now.Add(5 * time.Second); return now })
	if _, err := cluster.Join(t.Context(), options); err == nil || !strings.Contains(err.Error(), "the same mqtt.broker") {
		t.Fatalf("got %v", err)
	}
}

func otherSecretsAreReported(t *testing.T, options cluster.Options) {
	var log strings.Builder
	join(t, options)
	options.Secrets, options.Log = "another", slog.New(slog.NewTextHandler(&log, nil))
	join(t, options).Close()
	if !strings.Contains(log.String(), "give all of them the same files") {
		t.Fatalf("the log is %s", &log)
	}
}

func untoldNewsIsMadeUpFor(t *testing.T, options cluster.Options) {
	first, second := join(t, options), join(t, options)
	await(t, "met", func() bool { return first.Size() == 2 })
	changed, stop := first.Changed.Listen()
	defer stop()
	// The first rings may still be those of their meeting.
	for range 3 {
		await(t, "rung", func() bool {
			select {
			case <-changed:
				return true
			default:
				second.ForgetOthers()
				return false
			}
		})
	}
}

func idleTimeoutSparesTheListener(t *testing.T, options cluster.Options) {
	options.Database.RuntimeParams["idle_session_timeout"] = "1h"
	ear, err := cluster.Listen(t.Context(), options.Database)
	must(t, err)
	defer ear.Close(t.Context())
	var timeout string
	if must(t, ear.QueryRow(t.Context(), `SHOW idle_session_timeout`).Scan(&timeout)); timeout != "0" {
		t.Fatalf("it ends after %s", timeout)
	}
}

func nothingBeginsAfterAPause(t *testing.T, options cluster.Options) {
	// The clock has moved on, and no timer has fired yet.
	var slept atomic.Int64
	options.SetClock(func() time.Time { return time.Now().Add(time.Duration(slept.Load())) })
	c := join(t, options)
	terms := make(chan context.Context, 1)
	go c.WhileLeading(t.Context(), func(term context.Context) { terms <- term })
	term := <-terms
	turn, err := c.Take(t.Context(), "refund")
	must(t, err)
	defer turn.Release()

	slept.Store(int64(time.Minute))
	for name, claim := range map[string]context.Context{"turn": turn.Ctx, "lead": term} {
		call, cancel := context.WithTimeout(claim, time.Minute)
		if call.Err() == nil {
			t.Errorf("a call could begin under the %s", name)
		}
		cancel()
	}
	slept.Store(0)
	c.Changed.Ring()
	await(t, "given the job again", func() bool { return len(terms) > 0 })
}
