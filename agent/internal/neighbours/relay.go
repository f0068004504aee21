package neighbours

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	maxRoute = 32
	// remembered is how many urgent facts are known to have been passed on. It need only outlast a trip round the lot.
	remembered = 1024
)

// relay is how the gate stands towards the cloud through its neighbours.
type relay struct {
	// route begins with this gate, and is empty if neither it nor a neighbour reaches the cloud.
	route []string
	// lostAt is when the route was last lost, or the gate started.
	lostAt time.Time
	// carried is how many facts of this gate's feed a neighbour has got to the cloud.
	carried uint64
	// passedOn are the latest urgent facts, from the oldest.
	passedOn []uuid.UUID
}

// usableRoute refuses one that leads back through this gate, or two gates would each reach the cloud through the other.
func usableRoute(route []string, self string) bool {
	return len(route) < maxRoute && !slices.ContainsFunc(route, func(gate string) bool { return gate == self || config.CheckID(gate) != nil })
}

// reroute finds the shortest way to the cloud, and has each session see whether it has news for its neighbour.
func (n *Neighbours) reroute() {
	direct := n.Cloud.Direct()
	n.mu.Lock()
	defer n.mu.Unlock()
	var route []string
	var carried uint64
	if direct {
		route = []string{n.Gate.ID}
	}
	for _, s := range n.sessions {
		s.review.Ring()
		if beyond := s.theirs.Route; !direct && len(beyond) > 0 {
			carried = max(carried, s.theirs.Carried.N)
			if route == nil || len(beyond)+1 < len(route) {
				route = slices.Concat([]string{n.Gate.ID, s.gate}, beyond[1:])
			}
		}
	}
	if route == nil {
		// What the cloud had, it still has.
		carried = n.relay.carried
		if n.relay.route != nil {
			n.relay.lostAt = time.Now()
		}
	}
	if carried != n.relay.carried || !slices.Equal(route, n.relay.route) {
		n.relay.route, n.relay.carried = route, carried
		n.Shown.Ring()
	}
}

// reach returns the gate's route, and how many facts of its feed the cloud holds.
func (n *Neighbours) reach() (route []string, inCloud uint64) {
	confirmed := n.Journal.Store.Tally().Confirmed
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.relay.route, max(confirmed, n.relay.carried)
}

// Via names the neighbour through which the gate reaches the cloud. Where there is none, lostFor is how long the gate has had no way there.
func (n *Neighbours) Via() (gate string, lostFor time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch len(n.relay.route) {
	case 0:
		return "", time.Since(n.relay.lostAt)
	case 1:
		return "", 0
	}
	return n.relay.route[1], 0
}

// Carried is how many facts of the gate's feed its neighbours have got to the cloud.
func (n *Neighbours) Carried() uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.relay.carried
}

// Hasten sends facts to every neighbour ahead of the feed, if a driver may be waiting for one of them. It never blocks.
func (n *Neighbours) Hasten(facts []fact.Fact) { n.spread(facts, nil) }

// PassOn is Hasten for what the cloud has sent as urgent.
func (n *Neighbours) PassOn(records []wire.Record) { n.spread(n.usable(records), nil) }

// usable leaves out the records that the store will set aside.
func (n *Neighbours) usable(records []wire.Record) (facts []fact.Fact) {
	for _, record := range records {
		if f, err := fact.Decode(record); err == nil && f.CheckLot(n.LotFile.Policy().ID) == nil {
			facts = append(facts, f)
		}
	}
	return facts
}

// spread reports whether any of the facts was urgent and had not been passed on. Only then do they go to the other neighbours.
func (n *Neighbours) spread(facts []fact.Fact, from *session) (fresh bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, f := range facts {
		if f.Urgent() && !slices.Contains(n.relay.passedOn, f.ID) {
			n.relay.passedOn, fresh = append(n.relay.passedOn, f.ID), true
			n.relay.passedOn = n.relay.passedOn[max(0, len(n.relay.passedOn)-remembered):]
		}
	}
	for _, s := range n.sessions {
		if fresh && s != from {
			select {
			case s.urgent <- facts:
			default:
			}
		}
	}
	return fresh
}

// frees reports whether a fact of a stay may let its waiting car out.
func frees(f fact.Fact) bool {
	return f.Stay != uuid.Nil && f.Urgent() && f.Body.Kind() != fact.KindWaiting
}

// sendUrgent sends facts with the rest of any stay that they may free, since a gate that is behind may lack even its entry.
func (s *session) sendUrgent(facts []fact.Fact) {
	if i := slices.IndexFunc(facts, frees); i >= 0 {
		facts = append(s.history(facts[i].Stay), facts...)
	}
	var urgent wire.Urgent
	sent := map[uuid.UUID]bool{}
	for _, f := range facts {
		if !sent[f.ID] {
			sent[f.ID], urgent.Records = true, append(urgent.Records, f.Record())
		}
	}
	s.send(wire.Message{Urgent: &urgent})
}

// answerWaiting gives a neighbour the flag of a car that waits there. It may have been lost, or be far down the feed.
func (s *session) answerWaiting(facts []fact.Fact) {
	if i := slices.IndexFunc(facts, func(f fact.Fact) bool { return f.Body.Kind() == fact.KindWaiting }); i >= 0 {
		if history := s.history(facts[i].Stay); slices.ContainsFunc(history, frees) {
			s.sendUrgent(history)
		}
	}
}

// history leaves to the feed what says only that the car waited or asked, as there can be any amount of it.
func (s *session) history(stay uuid.UUID) []fact.Fact {
	facts, _ := s.Journal.Store.FactsOf(stay) // A stay that cannot be read raises its alarm where a car needs it.
	return slices.DeleteFunc(facts, func(f fact.Fact) bool { return f.Body.Kind() == fact.KindWaiting || f.Body.Kind() == fact.KindOpened })
}
