package notify

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"
)

// Transport returns a RoundTripper whose connections the pool keeps. A request made with the context of a Call borrows
// one of its destination's connections until the call ends, or dials one with base. The pool retires connections that
// are idle for [Options.IdleTimeout] or have carried [Options.MaxUses] requests, and drops broken ones.
//
// Make one Transport and share it. Read each response body to its end and close it before Call returns, or the
// connection cannot be used again. A request with any other context goes straight to base.
func Transport(base *http.Transport) http.RoundTripper { return transport{base} }

type transport struct{ base *http.Transport }

// endpoint says which requests may share a connection.
type endpoint struct {
	base            *http.Transport
	scheme, address string
}

type connection struct {
	*http.ClientConn
	endpoint  endpoint
	uses      int
	idleSince time.Time
}

func (c *connection) usable() bool { return c.Err() == nil && c.Available() > 0 }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	c, ok := req.Context().Value(callKey{}).(*call)
	defaultPort := defaultPorts[req.URL.Scheme]
	if !ok || defaultPort == "" {
		return t.base.RoundTrip(req)
	}
	to := endpoint{t.base, req.URL.Scheme, net.JoinHostPort(req.URL.Hostname(), cmp.Or(req.URL.Port(), defaultPort))}
	conn, err := c.connect(req, to)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	resp, err := conn.RoundTrip(req)
	if err != nil {
		conn.Close()
	}
	return resp, err
}

// connect lends the call an idle connection, or a new one.
func (c *call) connect(req *http.Request, to endpoint) (*connection, error) {
	if conn := c.pool.lendIdle(c, to); conn != nil {
		return conn, nil
	}
	dialled, err := to.base.NewClientConn(req.Context(), to.scheme, to.address)
	if err != nil {
		return nil, err
	}
	conn := &connection{ClientConn: dialled, endpoint: to}
	if !c.pool.lendNew(c, conn) {
		conn.Close()
		return nil, fmt.Errorf("notify: a request to %s outlived its call", to.address)
	}
	return conn, nil
}

// lendIdle prefers the connection used last, so that a surplus goes idle and is retired.
func (p *Pool) lendIdle(c *call, to endpoint) *connection {
	p.lock()
	defer p.unlock()
	d := c.job.dest
	for i := len(d.idle) - 1; i >= 0 && c.job.call == c; i-- {
		conn := d.idle[i]
		if conn.endpoint != to {
			continue
		}
		d.idle = slices.Delete(d.idle, i, i+1)
		if conn.usable() && p.now.Sub(conn.idleSince) < p.opts.IdleTimeout {
			conn.uses++
			c.borrowed = append(c.borrowed, conn)
			return conn
		}
		p.discard(conn)
	}
	return nil
}

func (p *Pool) lendNew(c *call, conn *connection) bool {
	p.lock()
	defer p.unlock()
	if c.job.call != c {
		return false
	}
	p.totals.Dials++
	conn.uses++
	c.borrowed = append(c.borrowed, conn)
	return true
}

// takeBack keeps those of an ending call's connections that can serve another. No more than Max are kept for a destination.
func (p *Pool) takeBack(c *call) {
	d := c.job.dest
	for _, conn := range c.borrowed {
		if c.ctx.Err() == nil && conn.uses < p.opts.MaxUses && conn.usable() && len(d.idle) < p.opts.Max {
			conn.idleSince = p.now
			d.idle = append(d.idle, conn)
		} else {
			p.discard(conn)
		}
	}
	c.borrowed = nil
}

// discard closes connections in the background, since closing TLS writes to the network.
func (p *Pool) discard(conns ...*connection) {
	if len(conns) > 0 {
		p.spawn(func() { closeAll(conns) })
	}
}

func closeAll(conns []*connection) {
	for _, c := range conns {
		c.Close()
	}
}
