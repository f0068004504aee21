package modbus

import (
	"bytes"
	"errors"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers/internal/serialport"
)

const (
	// turnaround is how long a board and a USB adapter may take, beyond the time
	// on the wire. It leaves time to find the relay still on after a lost reply.
	turnaround = 200 * time.Millisecond
	// maxReceived ends the wait for a reply on a line that never falls silent.
	maxReceived = 1024
)

var errNoReply = errors.New("no reply")

// portError is a failure of the port itself, which has to be reopened.
type portError struct {
	error
	// unsent says that no whole request went out.
	unsent bool
}

// bus exchanges one request and reply at a time.
type bus struct {
	port       *serialport.Port
	settings   config.Board
	turnaround time.Duration
	// echoes says that the adapter hears its own requests. The echo of a write is
	// the same bytes as its reply, so this can be learnt only from a read.
	echoes bool
}

// exchange fails with errNoReply, an exception or a portError.
func (b *bus) exchange(r request) (bits, error) {
	sent := r.encode(b.settings.Unit)
	// A late reply to an earlier request must not answer this one.
	if err := b.port.DropInput(); err != nil {
		return nil, portError{error: err, unsent: true}
	}
	if _, err := b.port.Write(sent); err != nil {
		return nil, portError{error: err, unsent: true}
	}
	deadline := time.Now().Add(b.wireTime(requestSize+r.replySize()) + b.turnaround)
	received := make([]byte, 0, maxReceived)
	for len(received) < maxReceived {
		n, err := b.port.Read(received[len(received):maxReceived], time.Until(deadline))
		if err != nil {
			return nil, portError{error: err}
		}
		if n == 0 {
			break
		}
		received = received[:len(received)+n]
		if data, err := b.findReply(r, sent, received); !errors.Is(err, errNoReply) {
			return data, err
		}
	}
	// A pulse held up in the adapter must not go out after its car has gone.
	if err := b.port.DropOutput(); err != nil {
		return nil, portError{error: err}
	}
	return nil, errNoReply
}

func (b *bus) findReply(r request, sent, received []byte) (bits, error) {
	_, afterEcho, echoed := bytes.Cut(received, sent)
	if r.function != writeCoil {
		b.echoes = b.echoes || echoed
	}
	if b.echoes && echoed {
		received = afterEcho
	}
	return r.findReply(sent, received)
}

// wireTime is how long size bytes take, at Modbus's 11 bits each.
func (b *bus) wireTime(size int) time.Duration {
	return time.Duration(size) * 11 * time.Second / time.Duration(b.settings.Baud)
}
