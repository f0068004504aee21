package rig

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
)

// Cable is a network between gates and their broker that can be cut.
type Cable struct {
	listener net.Listener
	broker   string

	mu sync.Mutex
	// whole ends when the cable is cut.
	whole context.Context
	cut   context.CancelFunc
}

// NewCable relays connections to a broker's tcp:// URL.
func NewCable(brokerURL string) (*Cable, error) {
	listener, err := net.Listen("tcp", AnyPort)
	if err != nil {
		return nil, err
	}
	c := &Cable{listener: listener, broker: strings.TrimPrefix(brokerURL, "tcp://")}
	c.whole, c.cut = context.WithCancel(context.Background())
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go c.relay(near)
		}
	}()
	return c, nil
}

// URL is the broker as gates see it.
func (c *Cable) URL() string { return "tcp://" + c.listener.Addr().String() }

func (c *Cable) relay(near net.Conn) {
	defer near.Close()
	whole := c.state()
	far, err := new(net.Dialer).DialContext(whole, "tcp", c.broker)
	if err != nil {
		return
	}
	defer far.Close()
	open, hangUp := context.WithCancel(whole)
	defer hangUp()
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // However it ends, the connection is over.
		hangUp()
	}
	go pipe(far, near)
	go pipe(near, far)
	<-open.Done()
}

func (c *Cable) state() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.whole
}

func (c *Cable) IsCut() bool { return c.state().Err() != nil }

// SetCut drops every connection and refuses new ones, or lets them through again.
func (c *Cable) SetCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cut {
		c.cut()
	} else if c.whole.Err() != nil {
		c.whole, c.cut = context.WithCancel(context.Background())
	}
}

func (c *Cable) Close() error {
	c.SetCut(true)
	return c.listener.Close()
}
