// Package neighbours is a gate's side of its conversations with the other gates of its lot.
package neighbours

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lanlink"
	"github.com/boomgate/boomgate/agent/internal/lotfile"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
)

const (
	tickEvery = 500 * time.Millisecond
	// rereadEvery is how soon a new certificate or list of revoked keys is taken up.
	rereadEvery = 2 * time.Second
)

// Cloud is what the neighbours need of the gate's own uplink. Its methods do not block.
type Cloud interface {
	// Direct reports whether the cloud is answering this gate itself.
	Direct() bool
	// HastenUp sends the urgent ones among the facts to the cloud, ahead of the feed.
	HastenUp([]fact.Fact)
}

// Options wires a gate's neighbours.
type Options struct {
	// Gate has a [lan] table.
	Gate    *config.Gate
	Network link.Network
	Cloud   Cloud

	Journal *journal.Journal
	LotFile *lotfile.Keeper
	Alarms  *alarm.Set
	Log     *slog.Logger
	// Landed rings when the feed may have grown. Shown is rung when the status changes.
	Landed, Shown *wake.Bells
}

// Neighbours is safe for concurrent use. Its lock is never held over the disk or the network, since the lanes take it.
type Neighbours struct {
	Options
	circle *identity.Circle
	// refusals keeps a stranger from filling the log.
	refusals rate.Sometimes
	talking  sync.WaitGroup

	mu       sync.Mutex
	sessions []*session
	roll     roll
	relay    relay
}

func New(options Options) *Neighbours {
	now := time.Now()
	return &Neighbours{
		Options: options, circle: identity.NewCircle(options.Gate), refusals: rate.Sometimes{Interval: time.Minute},
		roll: newRoll(options.Gate.LAN.Neighbours, now), relay: relay{lostAt: now},
	}
}

// Run works until ctx ends.
func (n *Neighbours) Run(ctx context.Context) {
	n.reread()
	// Sessions begin within the link, so it must end first.
	defer n.talking.Wait()
	var parts sync.WaitGroup
	defer parts.Wait()
	parts.Go(func() { n.join(ctx) })
	parts.Go(func() {
		lanlink.Run(ctx, lanlink.Options{
			Network: n.Network, Listen: n.Gate.LAN.Listen, Dial: slices.Compact(slices.Sorted(slices.Values(n.Gate.LAN.Neighbours))),
			TLS: n.circle.TLS, Serve: n.serve, Listening: n.listening, Failed: n.failed, Refused: n.refused,
		})
	})
	tick, reread := time.NewTicker(tickEvery), time.NewTicker(rereadEvery)
	defer tick.Stop()
	defer reread.Stop()
	for {
		select {
		case <-tick.C:
			n.reroute()
			n.reviewAlarms()
		case <-reread.C:
			n.reread()
		case <-ctx.Done():
			return
		}
	}
}

func (n *Neighbours) reread() {
	n.trouble(identitySubject, "This gate cannot work with the lot's other gates", n.circle.Refresh(n.LotFile.Policy().ID))
	n.shutOut()
}

// shutOut cuts the connections of gates that have been revoked since they were let in.
func (n *Neighbours) shutOut() {
	var conns []*lanlink.Conn
	n.mu.Lock()
	for _, s := range n.sessions {
		conns = append(conns, s.conns...)
	}
	n.mu.Unlock()
	for _, c := range conns {
		if _, err := n.circle.Admit(c.Certificate); err != nil {
			c.Close()
		}
	}
}

func (n *Neighbours) listening(err error) {
	n.trouble(listenSubject, "The lot's other gates cannot dial this one", err)
}

func (n *Neighbours) failed(address string, cause error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if errors.Is(cause, lanlink.ErrSelf) {
		delete(n.roll.addresses, address)
	} else {
		n.roll.addresses[address].cause = cause
	}
}

func (n *Neighbours) refused(from net.Addr, cause error) {
	n.refusals.Do(func() {
		n.Log.Warn("a connection on the LAN failed its handshake", "from", from.String(), "error", cause)
	})
}

// serve hands what comes over one connection to the session with that gate.
func (n *Neighbours) serve(c *lanlink.Conn) (err error) {
	gate, err := n.circle.Admit(c.Certificate)
	if err != nil {
		return err
	}
	s := n.attach(gate, c)
	defer func() { n.detach(s, c, err) }()
	for {
		payload, err := c.Receive()
		if _, refusal := n.circle.Admit(c.Certificate); refusal != nil {
			return refusal
		} else if err != nil {
			return err
		}
		s.inbox <- payload
	}
}

// attach gives a connection to its session. Two gates that both dial have two connections, and one session.
func (n *Neighbours) attach(gate string, c *lanlink.Conn) *session {
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.sessions, func(s *session) bool { return s.gate == gate && s.instance == c.Instance })
	if i < 0 {
		s := newSession(n, gate, c.Instance)
		i, n.sessions = len(n.sessions), append(n.sessions, s)
		n.talking.Go(s.run)
		n.Log.Info("connected to a neighbour", "neighbour", gate, "address", c.Remote().String())
	}
	s := n.sessions[i]
	s.conns = append(s.conns, c)
	s.greet.Ring()
	n.roll.met(gate, c.Dialled)
	n.Shown.Ring()
	return s
}

func (n *Neighbours) detach(s *session, c *lanlink.Conn, cause error) {
	n.mu.Lock()
	s.conns = slices.DeleteFunc(s.conns, func(held *lanlink.Conn) bool { return held == c })
	if len(s.conns) == 0 {
		n.sessions = slices.DeleteFunc(n.sessions, func(held *session) bool { return held == s })
		n.roll.parted(s.gate, cause, time.Now())
		close(s.inbox)
		n.Log.Info("parted from a neighbour", "neighbour", s.gate, "error", cause)
	}
	n.mu.Unlock()
	// What was last sent may have gone down with that connection.
	s.greet.Ring()
	n.reroute()
	n.Shown.Ring()
}
