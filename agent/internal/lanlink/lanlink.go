package lanlink

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/boomgate/boomgate/sync/link"
)

const (
	firstRetry, longestRetry = 250 * time.Millisecond, 2 * time.Second
	// maxAccepted bounds the connections that others have made, strangers' handshakes included.
	maxAccepted = 128
)

// ErrSelf says that an address is the gate's own. It is not dialled again.
var ErrSelf = errors.New("the address is this gate's own")

// Options says where a gate meets the others. Its functions are called from many goroutines.
type Options struct {
	Network link.Network
	// Listen is empty for a gate that only dials.
	Listen string
	Dial   []string
	// TLS gives the settings for each connection, in either direction. They decide who is let in.
	TLS func() (*tls.Config, error)

	// Serve receives from a connection until that fails, and returns why.
	Serve func(*Conn) error
	// Listening is called with nil once the gate listens, and with the cause whenever it cannot.
	Listening func(error)
	// Failed is called when a connection to one of Dial ends, or an attempt at one does.
	Failed func(address string, cause error)
	// Refused is called when somebody who dialled this gate fails the handshake.
	Refused func(from net.Addr, cause error)
}

type node struct {
	Options
	instance Instance
	running  sync.WaitGroup
}

// Run listens and dials, again and again if need be, until ctx ends.
func Run(ctx context.Context, options Options) {
	n := &node{Options: options}
	_, _ = rand.Read(n.instance[:]) // It never fails.
	if n.Listen != "" {
		n.running.Go(func() {
			persist(ctx, func() error { return n.listen(ctx) }, n.Listening)
		})
	}
	for _, address := range n.Dial {
		n.running.Go(func() {
			persist(ctx, func() error { return n.dial(ctx, address) }, func(err error) { n.Failed(address, err) })
		})
	}
	n.running.Wait()
}

func persist(ctx context.Context, attempt func() error, failed func(error)) {
	for pause := firstRetry; ; pause = min(2*pause, longestRetry) {
		began := time.Now()
		err := attempt()
		if ctx.Err() != nil {
			return
		}
		if failed(err); errors.Is(err, ErrSelf) {
			return
		}
		if time.Since(began) > 2*Silence {
			pause = firstRetry
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (n *node) listen(ctx context.Context) error {
	listener, err := n.Network.Listen(ctx, n.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	n.Listening(nil)
	places := make(chan struct{}, maxAccepted)
	for {
		raw, err := listener.Accept()
		if err != nil {
			return err
		}
		select {
		case places <- struct{}{}:
			n.running.Go(func() {
				n.answer(ctx, raw)
				<-places
			})
		default:
			raw.Close()
		}
	}
}

func (n *node) answer(ctx context.Context, raw net.Conn) {
	defer raw.Close()
	switch c, err := n.open(ctx, raw, ""); {
	case err != nil && ctx.Err() == nil:
		n.Refused(raw.RemoteAddr(), err)
	case err == nil && c.Instance != n.instance && c.Instance != Instance{}:
		_ = n.serve(ctx, c) // Whoever dialled will dial again.
	}
}

func (n *node) dial(ctx context.Context, address string) error {
	c, err := n.connect(ctx, address)
	if err != nil {
		return err
	}
	defer c.Close()
	if c.Instance == n.instance {
		return ErrSelf
	}
	return n.serve(ctx, c)
}

func (n *node) connect(ctx context.Context, address string) (*Conn, error) {
	dialling, stop := context.WithTimeout(ctx, Silence)
	defer stop()
	raw, err := n.Network.Dial(dialling, address)
	if err != nil {
		return nil, err
	}
	c, err := n.open(ctx, raw, address)
	if err != nil {
		raw.Close()
	}
	return c, err
}

func (n *node) open(ctx context.Context, raw net.Conn, dialled string) (*Conn, error) {
	settings, err := n.TLS()
	if err != nil {
		return nil, err
	}
	return shake(ctx, raw, settings, dialled, n.instance)
}

func (n *node) serve(ctx context.Context, c *Conn) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, c.Close)
	n.running.Go(func() { c.write(ctx) })
	return n.Serve(c)
}

// Probe finds out whether the gate at an address and this one accept each other.
// The connection that it returns is closed, and the other gate takes no notice of it.
func Probe(ctx context.Context, network link.Network, address string, settings *tls.Config) (*Conn, error) {
	n := &node{Options: Options{Network: network, TLS: func() (*tls.Config, error) { return settings, nil }}}
	c, err := n.connect(ctx, address)
	if err == nil {
		c.Close()
	}
	return c, err
}
