package bench

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/version"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	factEvery = time.Second
	// greetEvery is the agent's, both for its greeting and for a status whose counts have changed.
	greetEvery = 5 * time.Second
	// carsInside is how many a lot fills with, before entries and exits alternate.
	carsInside = 5
)

// fleetGate is the production replication on an MQTT connection of its own, with a store in memory and no lanes.
// It is alone in a lot of its own name.
type fleetGate struct {
	id   string
	link link.Link

	// mu stands in for the one goroutine of the agent's uplink.
	mu        sync.Mutex
	history   *rig.History
	peer      *replica.Peer
	greeting  *time.Timer
	inside    []rig.Car
	log       factLog
	confirmed int
	// stirred says that the counts have changed since the last status.
	stirred bool
}

func (g *fleetGate) lot() rig.Lot { return rig.Lot{ID: g.id, Price: "0.00"} }

func newFleetGate(id, broker string) (g *fleetGate, err error) {
	g = &fleetGate{id: id, link: mqttlink.New(config.Broker{URL: broker})}
	if g.history, err = rig.NewHistory(id, g.lot()); err == nil {
		g.peer = replica.New(g.history.Feed())
	}
	return g, err
}

// connect keeps the gate on its broker until ctx ends, and then leaves its will.
func (g *fleetGate) connect(ctx context.Context) {
	locked := func(work func()) {
		g.mu.Lock()
		defer g.mu.Unlock()
		work()
	}
	greet := func() {
		if ctx.Err() == nil {
			g.greet(ctx)
		}
	}
	locked(func() { g.greeting = time.AfterFunc(greetEvery, func() { locked(greet) }) })
	g.link.Run(ctx, link.Session{
		ClientID: "boomgate-gate-" + g.id,
		Topics:   []string{wire.Down.Topic(g.id), wire.Config.Topic(g.id)},
		Will:     func() (will link.Message) { locked(func() { will = g.status(false) }); return will },
		Up:       func() { locked(func() { g.stirred = true; greet() }) },
		Down:     func(error) {},
		Receive: func(received link.Message) {
			if _, channel := wire.SplitTopic(received.Topic); channel == wire.Down {
				m, _ := wire.Decode(received.Payload) // One that is malformed asks nothing.
				locked(func() { g.follow(g.peer.Receive(ctx, m)) })
			}
		},
	})
}

func (g *fleetGate) greet(ctx context.Context) {
	g.greeting.Reset(greetEvery)
	g.follow(g.peer.Greet(ctx))
	if g.stirred {
		g.link.Send(g.status(true))
	}
	g.stirred = false
}

func (g *fleetGate) status(online bool) link.Message {
	status := wire.GateStatus{
		Gate: g.id, Online: online, Lot: g.id, ConfigVersion: 1, Unsent: uint64(g.history.Len() - g.confirmed), Inside: len(g.inside), Occupied: len(g.inside),
		Alarms: []wire.Alarm{}, Version: version.String(), Run: g.id, ClockTrusted: true, DiskFree: 5e9, DiskSize: 8e9,
	}
	if online {
		status.Time = time.Now()
	}
	payload, _ := json.Marshal(status) // Strings, integers and the present always encode.
	return link.Message{Topic: wire.Status.Topic(g.id), Payload: payload, Retain: true}
}

// follow has no error to handle, since a store in memory cannot fail.
func (g *fleetGate) follow(outcome replica.Outcome, _ error) {
	if outcome.Confirmed != nil {
		g.confirmed = int(outcome.Confirmed.N)
		// The feed begins with the tariff, which is not in the log.
		g.log.confirm(g.confirmed-(g.history.Len()-len(g.log)), time.Now())
	}
	for _, m := range outcome.Send {
		if m.Have != nil && m.Have.Ask {
			m.Have.Ping = uint64(time.Now().UnixMilli())
		}
		payload, _ := m.Encode() // The records were encoded here.
		g.link.Send(link.Message{Topic: wire.Up.Topic(g.id), Payload: payload})
	}
}

// drive writes a fact each second from the first, until ctx ends. It keeps to that timetable whatever the cloud does.
func (g *fleetGate) drive(ctx context.Context, first time.Time) {
	for due := first; rig.Pause(ctx, time.Until(due)); due = due.Add(factEvery) {
		g.write(ctx, due)
	}
}

func (g *fleetGate) write(ctx context.Context, due time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	next := loggedFact{due: due, written: time.Now(), exit: len(g.inside) == carsInside}
	if next.exit {
		next.car, g.inside = g.inside[0], g.inside[1:]
		g.history.Record(next.car, due, fact.Exited{Lane: "out", Reason: fact.ReasonFree}, fact.Personal{})
	} else {
		next.car = g.history.Enter(scattered("F", len(g.log)), due)
		g.inside = append(g.inside, next.car)
	}
	g.log, g.stirred = append(g.log, next), true
	g.follow(g.peer.Grown(ctx))
}

// synced reports whether the cloud has confirmed the whole feed.
func (g *fleetGate) synced() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.confirmed == g.history.Len()
}

// facts returns a copy of the log so far.
func (g *fleetGate) facts() factLog {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.log)
}
