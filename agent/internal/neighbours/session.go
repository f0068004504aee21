package neighbours

import (
	"context"
	"net"
	"slices"
	"time"

	"github.com/boomgate/boomgate/agent/internal/lanlink"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// greetEvery bounds how long a lost message can delay the feeds.
	greetEvery = 5 * time.Second
	// inboxSize is small, since a full inbox only slows the connection.
	inboxSize = 8
	// urgentBacklog holds a burst of paid flags. The feed repairs what overflows.
	urgentBacklog = 256
)

// session is the conversation with one run of one gate. It has its own goroutine, so no neighbour delays another.
type session struct {
	*Neighbours
	gate     string
	instance lanlink.Instance
	began    time.Time

	// inbox is closed with the last connection.
	inbox         chan []byte
	urgent        chan []fact.Fact
	greet, review wake.Bell

	// These two are under the lock of Neighbours. theirs is what the neighbour last said of itself.
	conns  []*lanlink.Conn
	theirs wire.Standing

	feed *feed
	peer *replica.Peer
	// told is what the neighbour was last told, with every notice that it has been sent.
	told wire.Standing
}

func newSession(n *Neighbours, gate string, instance lanlink.Instance) *session {
	s := &session{
		Neighbours: n, gate: gate, instance: instance, began: time.Now(),
		inbox: make(chan []byte, inboxSize), urgent: make(chan []fact.Fact, urgentBacklog), greet: wake.NewBell(), review: wake.NewBell(),
	}
	s.feed = &feed{journal: n.Journal, lotFile: n.LotFile, gate: gate, hasCloud: n.Gate.Cloud != nil && n.Gate.Cloud.Sync}
	s.peer = replica.New(s.feed)
	return s
}

func (s *session) run() {
	// The store's calls take no notice of a context, and the session ends with its connections.
	ctx := context.Background()
	landed, stop := s.Landed.Listen()
	defer stop()
	s.feed.open()
	defer s.feed.close()
	tick := time.NewTicker(greetEvery)
	defer tick.Stop()
	for {
		select {
		case payload, open := <-s.inbox:
			if !open {
				return
			}
			s.receive(ctx, payload)
			s.tell(false)
		case facts := <-s.urgent:
			s.sendUrgent(facts)
		case <-landed:
			s.follow(s.peer.Grown(ctx))
		case <-s.review:
			s.tell(false)
		case <-s.greet:
			s.told = wire.Standing{}
			s.tell(true)
			s.follow(s.peer.Greet(ctx))
		case <-tick.C:
			s.tell(true)
			s.follow(s.peer.Greet(ctx))
		}
	}
}

// receive takes only what gates say to each other. Commands and lot files never come this way.
func (s *session) receive(ctx context.Context, payload []byte) {
	m, err := wire.Decode(payload)
	switch {
	case err != nil:
		s.Log.Warn("ignored a message from a neighbour", "neighbour", s.gate, "error", err)
	case m.Standing != nil:
		s.hear(*m.Standing)
	case m.Urgent != nil:
		// Passed on first, so that a driver at another gate does not wait for this one's disk.
		facts := s.usable(m.Urgent.Records)
		if s.spread(facts, s) {
			s.Cloud.HastenUp(facts)
		}
		s.follow(s.peer.Receive(ctx, m))
		s.answerWaiting(facts)
	default:
		s.LotFile.Clock.Hear(m)
		s.follow(s.peer.Receive(ctx, m))
	}
}

func (s *session) hear(standing wire.Standing) {
	if len(standing.Revoked) > 0 {
		if err := s.circle.Hear(standing.Revoked); err != nil {
			s.Log.Error("cannot save the list of revoked keys", "error", err)
		}
		s.shutOut()
	}
	if !usableRoute(standing.Route, s.Gate.ID) {
		standing.Route = nil
	}
	if held, _ := s.Journal.Store.Holds(standing.Carried); !held {
		standing.Carried = wire.Position{}
	}
	s.mu.Lock()
	s.theirs = wire.Standing{Route: standing.Route, Carried: standing.Carried, Port: standing.Port}
	s.mu.Unlock()
	s.reroute()
}

// tell sends the gate's standing if that has changed, or if it must.
func (s *session) tell(must bool) {
	route, inCloud := s.reach()
	now := wire.Standing{Route: route, Carried: s.feed.carried(inCloud), Revoked: s.circle.Revoked()}
	_, now.Port, _ = net.SplitHostPort(s.Gate.LAN.Listen) // A gate that only dials has none.
	was, said := s.told, now
	if slices.Equal(now.Revoked, was.Revoked) {
		said.Revoked = nil
	}
	if must || said.Revoked != nil || now.Carried != was.Carried || !slices.Equal(now.Route, was.Route) {
		s.told = now
		s.send(wire.Message{Standing: &said})
	}
}

func (s *session) follow(outcome replica.Outcome, err error) {
	if err != nil {
		s.Log.Error("cannot sync", "neighbour", s.gate, "error", err)
		return
	}
	if outcome.Restarted {
		s.Log.Warn("a neighbour's position is not in this gate's feed; sending it from the start", "neighbour", s.gate)
	}
	if outcome.Confirmed != nil {
		s.mu.Lock()
		s.roll.gates[s.gate].confirmed = outcome.Confirmed.N
		s.mu.Unlock()
	}
	for _, m := range outcome.Send {
		s.send(m)
	}
}

// send uses the newest connection, which is the least likely to be dead.
func (s *session) send(m wire.Message) {
	s.LotFile.Clock.Stamp(m)
	payload, err := m.Encode()
	if err != nil {
		s.Log.Error("cannot encode a message", "neighbour", s.gate, "error", err)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) > 0 {
		s.conns[len(s.conns)-1].Send(payload)
	}
}
