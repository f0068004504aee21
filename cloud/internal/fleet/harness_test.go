package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/revision"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

var (
	north = ledger.Gate{ID: "north", Lot: "central"}
	south = ledger.Gate{ID: "south", Lot: "central"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}

func lotFile(version int, price string) []byte {
	return fmt.Appendf(nil, "lot = 'central'\nversion = %d\ncurrency = 'CNY'\ntime_zone = 'UTC'\n[[tariff]]\nsteps = [{ every = '1h', price = '%s' }]\n", version, price)
}

// site is a fleet on a real ledger. It is also the fleet's link, through which a test plays the gates.
type site struct {
	*fleet.Fleet
	t       *testing.T
	ledger  *ledger.Ledger
	session link.Session
	stop    func()

	mu   sync.Mutex
	sent []link.Message
	// gate hears what is sent down to north.
	gate func(wire.Message)
}

type siteLink struct{ *site }

func (s siteLink) Run(ctx context.Context, session link.Session) {
	s.session = session
	session.Up()
	<-ctx.Done()
}

func (s siteLink) Send(m link.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, m)
	if m.Topic == wire.Down.Topic(north.ID) && s.gate != nil {
		if m.Retain {
			s.t.Errorf("retained: %s", m.Payload)
		}
		go s.gate(must(wire.Decode(m.Payload)))
	}
}

func run(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &site{t: t, ledger: must(ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir()}))}
		defer s.ledger.Close()
		s.start()
		defer func() { s.stop() }()
		must(s.Desk().Set(t.Context(), revision.Proposal{Lot: "central", Author: "ann", Text: lotFile(1, "5.00")}))
		for _, gate := range []ledger.Gate{north, south} {
			want(t, "registering", s.Register(t.Context(), gate), nil)
		}
		s.say(north, wire.Message{})
		synctest.Wait()
		test(t, s)
	})
}

func (s *site) start() {
	pool := must(notify.New(notify.Options{}))
	s.Fleet = must(fleet.New(s.t.Context(), fleet.Options{
		Ledger: s.ledger, Link: siteLink{s}, Pool: pool, Alarms: alarm.NewSet(func(alarm.Alarm, bool) {}), Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
	}))
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	s.stop = func() {
		cancel()
		running.Wait()
		want(s.t, "draining", pool.Drain(s.t.Context()), nil)
	}
	synctest.Wait()
}

func (s *site) play(gate func(wire.Message)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate = gate
}

func (s *site) say(gate ledger.Gate, m wire.Message) {
	s.session.Receive(link.Message{Topic: wire.Up.Topic(gate.ID), Payload: must(m.Encode())})
}

func (s *site) report(gate ledger.Gate, status wire.GateStatus) {
	s.session.Receive(link.Message{Topic: wire.Status.Topic(gate.ID), Payload: must(json.Marshal(status))})
	synctest.Wait()
}

// count says how many of the messages sent down to north are of a kind.
func (s *site) count(ofKind func(wire.Message) bool) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.sent {
		if m.Topic == wire.Down.Topic(north.ID) && ofKind(must(wire.Decode(m.Payload))) {
			n++
		}
	}
	return n
}
