// Package lanlink carries messages between the gates of a lot, under mutual TLS.
// Like a broker's link it is a pipe, never a ledger: it may lose any message.
package lanlink

import (
	"context"
	"net"
)

// TCP is the computer's own network.
type TCP struct{}

// Listen listens on a host and a port.
func (TCP) Listen(ctx context.Context, address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

// Dial connects to a host and a port.
func (TCP) Dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}
