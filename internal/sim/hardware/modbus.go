package hardware

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"time"
)

// Function is a Modbus function code.
type Function byte

// The functions that a Board knows.
const (
	ReadCoils  Function = 1
	ReadInputs Function = 2
	WriteCoil  Function = 5
)

const (
	unit        = 1
	requestSize = 8
	firstTimer  = 0x0200
	coilOn      = 0xFF00

	illegalFunction = 1
	illegalAddress  = 2
	illegalValue    = 3
)

type request struct {
	function       Function
	address, value int
}

func (r request) isPulse() bool { return r.function == WriteCoil && r.address >= firstTimer }

// answerRequests finds frames by their checksums, so half a frame from a killed agent does no harm.
func (b *Board) answerRequests(line io.ReadWriter) {
	reader := bufio.NewReader(line)
	for {
		frame, err := reader.Peek(requestSize)
		if err != nil {
			return
		}
		used := 1
		if slices.Equal(frame, withChecksum(frame[:requestSize-2])) {
			used = requestSize
			if err := b.answer(line, frame); err != nil {
				return
			}
		}
		_, _ = reader.Discard(used)
	}
}

func (b *Board) answer(line io.Writer, frame []byte) error {
	r := request{Function(frame[1]), int(binary.BigEndian.Uint16(frame[2:])), int(binary.BigEndian.Uint16(frame[4:]))}
	b.state.Lock()
	b.requests[r.function]++
	faults, notify := b.faults, b.onPulse
	var reply []byte
	var closed bool
	if frame[0] == unit && !faults.Dead && !slices.Contains(faults.Ignore, r.function) && (!faults.MissPulses || !r.isPulse()) {
		reply, closed = b.obey(r, frame)
	}
	b.state.Unlock()
	if closed && notify != nil {
		notify(r.address % firstTimer)
	}

	var out []byte
	if faults.Echo {
		out = append(out, frame...)
	}
	if reply != nil && !faults.Mute && (!faults.LosePulseReplies || !r.isPulse()) {
		out = slices.Concat(out, faults.Noise, withChecksum(reply))
	}
	for ; faults.Trickle && len(out) > 1; out = out[1:] {
		if _, err := line.Write(out[:1]); err != nil {
			return err
		}
		time.Sleep(time.Millisecond)
	}
	_, err := line.Write(out)
	return err
}

// obey returns the reply without its checksum, and whether a relay was told to close.
func (b *Board) obey(r request, frame []byte) (reply []byte, closed bool) {
	switch {
	case b.faults.Refuse[r.function] != 0:
		return r.refuse(b.faults.Refuse[r.function]), false
	case r.isPulse() && b.faults.RefusePulses != 0:
		return r.refuse(b.faults.RefusePulses), false
	case r.function == ReadCoils:
		return r.read(func(line int) bool { return b.relays[line].active() }), false
	case r.function == ReadInputs:
		return r.read(func(line int) bool { return b.inputs[line] }), false
	case r.function != WriteCoil:
		return r.refuse(illegalFunction), false
	case r.address%firstTimer >= Lines || r.address >= 2*firstTimer:
		return r.refuse(illegalAddress), false
	}
	relay := &b.relays[r.address%firstTimer]
	switch {
	case r.isPulse() && r.value >= 1 && r.value <= 0x7FFF:
		relay.held, relay.pulseEnds = false, time.Now().Add(time.Duration(r.value)*100*time.Millisecond)
	case !r.isPulse() && (r.value == 0 || r.value == coilOn):
		relay.held, relay.pulseEnds = r.value == coilOn, time.Time{}
	default:
		return r.refuse(illegalValue), false
	}
	if r.value != 0 {
		relay.pulses++
	}
	return frame[:requestSize-2], r.value != 0
}

func (r request) refuse(code byte) []byte { return []byte{unit, byte(r.function) | 0x80, code} }

func (r request) read(isOn func(line int) bool) []byte {
	if r.value == 0 {
		return r.refuse(illegalValue)
	}
	if r.address+r.value > Lines {
		return r.refuse(illegalAddress)
	}
	data := make([]byte, (r.value+7)/8)
	for i := range r.value {
		if isOn(r.address + i) {
			data[i/8] |= 1 << (i % 8)
		}
	}
	return append([]byte{unit, byte(r.function), byte(len(data))}, data...)
}

// withChecksum returns a copy of body that ends in its CRC-16/MODBUS.
func withChecksum(body []byte) []byte {
	register := uint16(0xFFFF)
	for i := range 8 * len(body) {
		carry := (register ^ uint16(body[i/8]>>(i%8))) & 1
		register >>= 1
		if carry == 1 {
			register ^= 0xA001
		}
	}
	return binary.LittleEndian.AppendUint16(slices.Clone(body), register)
}
