// Package fleet is the cloud's side of the conversation with its gates.
package fleet

import (
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/revision"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// Options wires a fleet.
type Options struct {
	Ledger  *ledger.Ledger
	Link    link.Link
	Pool    *notify.Pool
	Alarms  *alarm.Set
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// ScopedUsers says that the cloud issues MQTT users for some lots only, so that a published file may not reach beyond its lot.
	ScopedUsers bool
}

// Fleet is safe for concurrent use.
type Fleet struct {
	Options
	cluster     *cluster.Cluster
	reloadGates wake.Bell
	// bells maps a lot to its *wake.Bells.
	bells sync.Map

	// alive outlasts the request that registers a gate.
	alive       context.Context
	end         context.CancelFunc
	flagSeconds prometheus.Histogram
	sessions    sync.WaitGroup
	serials     atomic.Uint64
	flags       chan flag
	sets        chan revision.Proposal
	// keptBytes is the size of the pictures in all galleries.
	keptBytes atomic.Int64

	// membership keeps the ledger's gates and the sessions in step.
	membership sync.Mutex
	mu         sync.RWMutex
	byGate     map[string]*session
	byLot      map[string][]*session
}

// New prepares to talk to the registered gates.
func New(ctx context.Context, options Options) (*Fleet, error) {
	f := &Fleet{
		Options: options, flags: make(chan flag, flagBacklog), sets: make(chan revision.Proposal, setBacklog),
		byGate: map[string]*session{}, byLot: map[string][]*session{}, cluster: options.Ledger.Cluster, reloadGates: wake.NewBell(),
	}
	f.alive, f.end = context.WithCancel(context.Background())
	// An answer meant for an earlier run, or for another replica, must not pass for one to this. JSON is exact up to 2^53.
	f.serials.Store(rand.Uint64N(1 << 52))
	f.measure()
	f.hearOthers()
	if _, err := f.reload(ctx); err != nil {
		f.end()
		return nil, err
	}
	f.Ledger.Watch(f.spread)
	return f, nil
}

// Run works until ctx ends.
func (f *Fleet) Run(ctx context.Context) {
	f.sessions.Go(func() { f.submitFlags(ctx) })
	f.sessions.Go(func() { f.takeSets(ctx) })
	clientID := "boomgate-cloud"
	if f.cluster.Shared() {
		clientID += ":" + strconv.FormatUint(f.serials.Load(), 36)
		f.sessions.Go(func() { f.keepUp(ctx) })
	}
	f.Link.Run(ctx, link.Session{
		ClientID: clientID,
		Topics:   []string{wire.Up.Topic(wire.AnyGate), wire.Status.Topic(wire.AnyGate), wire.ConfigSet.Topic(wire.AnyLot)},
		Up:       f.linkUp, Down: f.linkDown, Receive: f.receive,
	})
	f.end()
	f.sessions.Wait()
}

func (f *Fleet) measure() {
	metrics := promauto.With(f.Metrics)
	f.flagSeconds = metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "boomgate_notice_to_flag_seconds", Help: "From a payment's being taken in to a gate's word that its paid flag is on disk.",
		Buckets: []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 3, 10},
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "boomgate_gates", Help: "Registered gates."},
		func() float64 { return float64(len(f.all())) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "boomgate_gates_owned", Help: "Gates that this replica syncs with."},
		func() float64 {
			return float64(len(slices.DeleteFunc(f.all(), func(s *session) bool { return !s.owned() })))
		})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "boomgate_gates_online", Help: "Gates heard from lately."},
		func() float64 {
			return float64(len(slices.DeleteFunc(f.all(), func(s *session) bool { return !s.online() })))
		})
}

func (f *Fleet) session(gate string) *session {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.byGate[gate]
}

func (f *Fleet) sessionsOf(lot string) []*session {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.byLot[lot]
}

func (f *Fleet) all() []*session {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Collect(maps.Values(f.byGate))
}

func (f *Fleet) linkUp() {
	f.Log.Info("connected to the broker")
	f.Alarms.Clear(alarm.Offline, "")
	f.cluster.SetLinked(true)
	f.takeUpLots()
}

func (f *Fleet) linkDown(cause error) {
	f.cluster.SetLinked(false)
	f.Alarms.Raise(alarm.Alarm{Code: alarm.Offline, Severity: alarm.Critical, Text: "No gate can be reached (" + cause.Error() + ")."})
	for _, s := range f.all() {
		s.gone()
	}
}

// receive takes a gate's identity from the topic, which the broker's access rules tie to it.
func (f *Fleet) receive(m link.Message) {
	if lot, channel := wire.SplitLotTopic(m.Topic); channel == wire.ConfigSet {
		f.offerSet(lot, m.Payload)
		return
	}
	gate, channel := wire.SplitTopic(m.Topic)
	s := f.session(gate)
	switch {
	case s == nil:
		f.Log.Debug("ignored a gate that is not registered", "gate", gate)
	case channel == wire.Status:
		s.receiveStatus(m)
	case channel == wire.Up && !m.Retain:
		s.receive(m.Payload)
	}
}
