package modbus

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/drivers/internal/crc16"
)

type function byte

const (
	readCoils  function = 0x01
	readInputs function = 0x02
	writeCoil  function = 0x05
	// refused is set in the function of an exception reply.
	refused function = 0x80
)

const (
	// pulseAddress plus a relay's number is the coil that pulses it, for the
	// written number of steps.
	pulseAddress = 0x0200
	pulseStep    = 100 * time.Millisecond

	requestSize = 8
	// envelopeSize is unit, function, one more byte and the CRC: a whole exception, or a read less its data.
	envelopeSize = 5
)

// request is a command. For a read, value is the number of bits.
type request struct {
	function       function
	address, value int
}

func pulseRequest(line int, length time.Duration) request {
	return request{writeCoil, pulseAddress + line, int(length / pulseStep)}
}

func onRequest(line int) request  { return request{writeCoil, line, 0xFF00} }
func offRequest(line int) request { return request{writeCoil, line, 0} }

// readRequest reads from line 0, so that a reply's bits are numbered like the lines.
func readRequest(f function, highest int) request { return request{f, 0, highest + 1} }

func (r request) encode(unit int) []byte {
	frame := append(make([]byte, 0, requestSize), byte(unit), byte(r.function))
	frame = binary.BigEndian.AppendUint16(frame, uint16(r.address))
	frame = binary.BigEndian.AppendUint16(frame, uint16(r.value))
	return binary.LittleEndian.AppendUint16(frame, crc16.Sum(frame))
}

func (r request) replySize() int {
	if r.function == writeCoil {
		return requestSize
	}
	return envelopeSize + (r.value+7)/8
}

// bits is the data of a read.
type bits []byte

func (b bits) on(line int) bool { return b[line/8]>>(line%8)&1 == 1 }

// exception is a board's refusal of a request.
type exception byte

func (e exception) Error() string {
	meaning := map[exception]string{1: "unknown function", 2: "no such line", 3: "bad value", 4: "device failure", 6: "busy"}[e]
	if meaning == "" {
		return fmt.Sprintf("exception %d", byte(e))
	}
	return fmt.Sprintf("exception %d (%s)", byte(e), meaning)
}

// beforeActing reports whether the board refused without having tried.
func (e exception) beforeActing() bool { return e >= 1 && e <= 3 || e == 6 }

// findReply looks for the answer to sent among received, which may also hold
// noise and other frames. It returns errNoReply if there is none yet.
func (r request) findReply(sent, received []byte) (bits, error) {
	for ; len(received) >= envelopeSize; received = received[1:] {
		if received[0] != sent[0] {
			continue
		}
		size := r.replySize()
		switch f := function(received[1]); {
		case f == r.function|refused && isFrame(received, envelopeSize):
			return nil, exception(received[2])
		case f != r.function:
		case f == writeCoil:
			if bytes.HasPrefix(received, sent) {
				return nil, nil
			}
		case int(received[2]) == size-envelopeSize && isFrame(received, size):
			return bits(received[3 : size-2]), nil
		}
	}
	return nil, errNoReply
}

// isFrame uses the rule that a frame followed by its own CRC sums to zero.
func isFrame(data []byte, size int) bool { return len(data) >= size && crc16.Sum(data[:size]) == 0 }
