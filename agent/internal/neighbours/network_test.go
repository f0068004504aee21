package neighbours_test

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// cable is one gate's place on a network in memory. Once it is out, what is written is lost and nobody is told.
type cable struct {
	listeners *sync.Map
	out       atomic.Bool
	written   atomic.Int64
}

type listener struct {
	cable  *cable
	conns  chan net.Conn
	closed context.Context
	close  func()
}

func (l *listener) Addr() net.Addr { return &net.TCPAddr{} }
func (l *listener) Close() error   { l.close(); return nil }

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.conns:
		return c, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (c *cable) Listen(ctx context.Context, address string) (net.Listener, error) {
	l := &listener{cable: c, conns: make(chan net.Conn)}
	l.closed, l.close = context.WithCancel(ctx)
	c.listeners.Store(address, l)
	return l, nil
}

func (c *cable) Dial(_ context.Context, address string) (net.Conn, error) {
	found, _ := c.listeners.Load(address)
	if l, ok := found.(*listener); ok && !c.out.Load() && !l.cable.out.Load() {
		near, far := net.Pipe()
		select {
		case l.conns <- end{far, l.cable, c}:
			return end{near, c, l.cable}, nil
		case <-l.closed.Done():
		}
	}
	return nil, errors.New("no route to host")
}

type end struct {
	net.Conn
	near, far *cable
}

func (e end) cut() bool { return e.near.out.Load() || e.far.out.Load() }

func (e end) Write(p []byte) (int, error) {
	if e.cut() {
		return len(p), nil
	}
	e.near.written.Add(int64(len(p)))
	return e.Conn.Write(p)
}

func (e end) Close() error {
	if e.cut() {
		return nil
	}
	return e.Conn.Close()
}

// cloud is one gate's uplink, with a feed in memory at its far end.
type cloud struct {
	inbox chan wire.Message
	down  atomic.Bool
	// say is set once the gate has connected.
	say func(wire.Message)

	mu     sync.Mutex
	facts  map[string]fact.Fact
	urgent []fact.Kind
	theirs wire.Position
}

func newCloud() *cloud {
	return &cloud{inbox: make(chan wire.Message, 100), facts: map[string]fact.Fact{}}
}

func (c *cloud) Send(m link.Message) {
	if !m.Retain && !c.down.Load() {
		c.inbox <- gatetest.Must(wire.Decode(m.Payload))
	}
}

func (c *cloud) Run(ctx context.Context, session link.Session) {
	c.say = func(m wire.Message) {
		session.Receive(link.Message{Topic: session.Topics[0], Payload: gatetest.Must(m.Encode())})
	}
	session.Up()
	for peer := replica.New(c); ; {
		select {
		case m := <-c.inbox:
			for _, answer := range gatetest.Must(peer.Receive(ctx, m)).Send {
				c.say(answer)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (*cloud) Holds(context.Context, wire.Position) (bool, error) { return true, nil }

func (*cloud) After(_ context.Context, from wire.Position, _ int) ([]wire.Record, wire.Position, error) {
	return nil, from, nil
}

func (c *cloud) Position(context.Context) (wire.Position, error) { return c.theirs, nil }

func (c *cloud) Accept(_ context.Context, records []wire.Record, to *wire.Position) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range records {
		f := gatetest.Must(fact.Decode(record))
		if c.facts[f.ID.String()] = f; to == nil {
			c.urgent = append(c.urgent, f.Body.Kind())
		}
	}
	if to != nil {
		c.theirs = *to
	}
	return nil
}
