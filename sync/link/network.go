package link

import (
	"context"
	"net"
)

// Network is what lies beneath the TLS between the gates of a lot. Its connections must honour deadlines.
type Network interface {
	Listen(ctx context.Context, address string) (net.Listener, error)
	Dial(ctx context.Context, address string) (net.Conn, error)
}
