package replica_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/sync/wire"
)

// route is a direction between two sides. Side 0 is the cloud, and the others are gates.
type route struct{ from, to int }

type parcel struct {
	route
	message wire.Message
}

type network struct {
	t      *rapid.T
	disks  []*disk
	routes []route
	peers  map[route]*replica.Peer
	flying []parcel
}

func newNetwork(t *rapid.T, gates int) *network {
	n := &network{t: t, disks: []*disk{{}}, peers: map[route]*replica.Peer{}}
	for gate := 1; gate <= gates; gate++ {
		n.disks, n.routes = append(n.disks, &disk{}), append(n.routes, route{0, gate}, route{gate, 0})
	}
	for side := range n.disks {
		n.restart(side)
	}
	return n
}

func (n *network) restart(side int) {
	for _, r := range n.routes {
		if r.from == side {
			n.peers[r] = replica.New(&facing{disk: n.disks[side], neighbour: r.to})
		}
	}
}

func (n *network) call(r route, method func(*replica.Peer, context.Context) (replica.Outcome, error)) {
	outcome, err := method(n.peers[r], n.t.Context())
	if err != nil {
		n.t.Fatal(err)
	}
	for _, message := range outcome.Send {
		n.flying = append(n.flying, parcel{r, message})
	}
}

func (n *network) grown(side int) {
	for _, r := range n.routes {
		if r.from == side {
			n.call(r, (*replica.Peer).Grown)
		}
	}
}

func (n *network) take(i int) parcel {
	p := n.flying[i]
	n.flying = slices.Delete(n.flying, i, i+1)
	return p
}

func (n *network) deliver(p parcel) {
	before := n.disks[p.to].head()
	n.call(route{p.to, p.from}, func(peer *replica.Peer, ctx context.Context) (replica.Outcome, error) {
		return peer.Receive(ctx, p.message)
	})
	if n.disks[p.to].head() != before {
		n.grown(p.to)
	}
}

func (n *network) drain() {
	for budget := 2000; len(n.flying) > 0; budget-- {
		if budget == 0 {
			n.t.Fatal("the sides never fall silent")
		}
		n.deliver(n.take(0))
	}
}

// write stores a record large enough that a few fill a batch.
func (n *network) write(side, serial int) wire.Record {
	record := fmt.Appendf(nil, "%-6000d", serial)
	n.disks[side].add(record)
	n.grown(side)
	return record
}

func (n *network) suffer() {
	t := n.t
	backups := make([]disk, len(n.disks))
	for serial := range 200 {
		side := rapid.IntRange(0, len(n.disks)-1).Draw(t, "side")
		switch event := rapid.IntRange(0, 19).Draw(t, "event"); {
		case event < 12 && len(n.flying) > 0:
			p := n.take(rapid.IntRange(0, len(n.flying)-1).Draw(t, "message"))
			if event == 10 {
				n.flying = append(n.flying, p) // Repeated.
			}
			if event != 11 { // Otherwise lost.
				n.deliver(p)
			}
		case event < 13:
			n.call(rapid.SampledFrom(n.routes).Draw(t, "greeting"), (*replica.Peer).Greet)
		case event < 16:
			n.write(side, serial)
		case event == 16:
			r := rapid.SampledFrom(n.routes).Draw(t, "urgent")
			n.flying = append(n.flying, parcel{r, wire.Message{Urgent: &wire.Urgent{Records: []wire.Record{n.write(r.from, serial)}}}})
		case event == 17:
			backups[side] = n.disks[side].backup()
		case event == 18:
			*n.disks[side] = backups[side].backup()
			n.restart(side)
		default:
			n.restart(side)
		}
	}
}

func (n *network) expectEverywhere(records []wire.Record) {
	for side, d := range n.disks {
		for _, record := range records {
			if !d.has(record) {
				n.t.Fatalf("side %d lacks record %.4s", side, record)
			}
		}
	}
	for _, r := range n.routes {
		if got, want := n.disks[r.to].received[r.from], n.disks[r.from].head(); got != want {
			n.t.Fatalf("side %d is at %d in the feed of side %d, which ends at %d", r.to, got.N, r.from, want.N)
		}
	}
}

func TestReplicationConverges(t *testing.T) {
	for name, gates := range map[string]int{"a gate and a cloud": 1, "two gates and a cloud": 2} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			n := newNetwork(t, gates)
			n.suffer()
			var surviving []wire.Record
			for _, d := range n.disks {
				surviving = append(surviving, d.records...)
			}
			n.drain()

			// One greeting on each link, from either end, repairs everything.
			for gate := 1; gate <= gates; gate++ {
				n.call(rapid.SampledFrom([]route{{0, gate}, {gate, 0}}).Draw(t, "last greeting"), (*replica.Peer).Greet)
			}
			n.drain()
			n.expectEverywhere(surviving)

			// From then on, nothing waits for a greeting.
			fresh := n.write(gates, -1)
			n.drain()
			n.expectEverywhere([]wire.Record{fresh})
		}))
	}
}
