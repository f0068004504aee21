package lanlink

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/version"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// Silence is how long the other end may say or take nothing before the connection counts as dead.
	Silence = 5 * time.Second
	// beatEvery is how long a connection may be idle before it carries an empty message.
	beatEvery = 1500 * time.Millisecond
	// queueSize is ample, since only one batch is ever in flight. The feed repairs what overflows.
	queueSize = 64
	// protocol is named in the handshake, so that a later one can be told apart.
	protocol = "boomgate-lan/1"
)

var errSilent = fmt.Errorf("it has been silent for %v", Silence)

// Instance tells one run of a gate from the next, and from another computer that has its certificate.
type Instance [16]byte

// Conn is a connection to another gate, whichever of the two dialled.
type Conn struct {
	// Certificate is the other gate's, and Instance the run that is speaking.
	Certificate *x509.Certificate
	Instance    Instance
	// Dialled is the address that was dialled. It is empty if the other gate did that.
	Dialled string

	raw    net.Conn
	secure *tls.Conn
	queue  chan []byte
}

// watched gives each read and write its own deadline, so a slow link is not taken for a dead one.
type watched struct{ net.Conn }

func (w watched) Read(p []byte) (int, error) {
	_ = w.SetReadDeadline(time.Now().Add(Silence)) // It fails only once closed, as the read then does.
	return w.Conn.Read(p)
}

func (w watched) Write(p []byte) (int, error) {
	_ = w.SetWriteDeadline(time.Now().Add(Silence))
	return w.Conn.Write(p)
}

// shake secures a connection and swaps instances. That also tells the dialler that its certificate was taken, which TLS 1.3 does not.
func shake(ctx context.Context, raw net.Conn, settings *tls.Config, dialled string, ours Instance) (*Conn, error) {
	// A stranger must not keep its place by trickling bytes.
	ctx, stop := context.WithTimeout(ctx, Silence)
	defer stop()
	defer context.AfterFunc(ctx, func() { raw.Close() })()

	settings = settings.Clone()
	settings.MinVersion, settings.NextProtos, settings.SessionTicketsDisabled = tls.VersionTLS13, []string{protocol}, true
	c := &Conn{Dialled: dialled, raw: raw, queue: make(chan []byte, queueSize)}
	say := func() error { _, err := c.secure.Write(ours[:]); return err }
	hear := func() error { _, err := io.ReadFull(c.secure, c.Instance[:]); return err }
	side, first, second := tls.Client, say, hear
	if dialled == "" {
		side, first, second = tls.Server, hear, say
	}
	c.secure = side(watched{raw}, settings)
	err := first()
	if err == nil {
		err = second()
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil, errSilent
		}
		return nil, explain(err)
	}
	shown := c.secure.ConnectionState().PeerCertificates
	if len(shown) == 0 {
		return nil, errors.New("it showed no certificate")
	}
	c.Certificate = shown[0]
	return c, nil
}

func explain(err error) error {
	var alert *net.OpError
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errSilent
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it closed the connection")
	case strings.Contains(err.Error(), "application protocol"): // crypto/tls has no type for this, at either end.
		return fmt.Errorf("it does not speak %s; %w", protocol, version.ErrLater)
	case errors.As(err, &alert) && alert.Op == "remote error":
		return fmt.Errorf("it refused this gate, and its log says why: %w", alert.Err)
	}
	return err
}

// Remote is the other gate's end of the connection.
func (c *Conn) Remote() net.Addr { return c.raw.RemoteAddr() }

// Send queues a message of up to [wire.MaxMessageSize] bytes, or drops it if the connection is backed up. It never blocks.
func (c *Conn) Send(payload []byte) {
	select {
	case c.queue <- payload:
	default:
	}
}

// Receive waits for the next message. After an error the connection is of no more use. One goroutine calls it.
func (c *Conn) Receive() ([]byte, error) {
	var size uint32
	for size == 0 {
		if err := binary.Read(c.secure, binary.BigEndian, &size); err != nil {
			return nil, explain(err)
		}
	}
	if size > wire.MaxMessageSize {
		return nil, fmt.Errorf("it sent a message over the limit of %d KiB", wire.MaxMessageSize>>10)
	}
	payload := make([]byte, size)
	if _, err := io.ReadFull(c.secure, payload); err != nil {
		return nil, explain(err)
	}
	return payload, nil
}

// Close ends the connection at once. It sends no farewell, which a dead peer would hold up.
func (c *Conn) Close() { c.raw.Close() }

// write sends what is queued until ctx ends or the connection does.
func (c *Conn) write(ctx context.Context) {
	for {
		var payload []byte
		select {
		case payload = <-c.queue:
		case <-time.After(beatEvery):
		case <-ctx.Done():
			return
		}
		if _, err := c.secure.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(payload))), payload...)); err != nil {
			c.Close()
			return
		}
	}
}
