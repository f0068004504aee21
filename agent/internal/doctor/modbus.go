package doctor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
)

// The driver is not used here, since it turns relays off as it starts, which could
// drop an arm that one is holding up. These two functions only read.
const (
	readRelays = 1
	readInputs = 2
)

const (
	attempts   = 3
	turnaround = 300 * time.Millisecond
	maxHeard   = 1024
)

var (
	errSilent  = errors.New("does not answer")
	errGarbled = errors.New("sends bytes that are not a Modbus reply")
)

type exception byte

const noSuchFunction exception = 1

func (e exception) Error() string { return fmt.Sprintf("answers with exception %d", byte(e)) }

func checkModbus(t topic, port port, board config.Board, wired wiredLines) (findings []Finding) {
	outputs, inputs := wired.outputs, wired.inputs
	unit := fmt.Sprintf("unit %d", board.Unit)
	switch on, err := readLines(port, board, readRelays, outputs); {
	case errors.Is(err, noSuchFunction):
		findings = append(findings, t.warn(unit+" answers, but cannot report its relays", "none is needed, but a pulse whose reply is lost stays unconfirmed"))
	case err != nil:
		findings = append(findings, t.fail(fmt.Sprintf("%s, asked about relays %v, %v", unit, outputs, err), mendModbus(err)))
	case len(on) > 0:
		findings = append(findings, t.warn(fmt.Sprintf("%s has relays %v closed, which may hold an arm up", unit, on), "clear the lane, and run boomgate release"))
	default:
		findings = append(findings, t.ok("%s answers, and relays %v are off", unit, outputs))
	}
	if len(inputs) == 0 {
		return findings
	}
	on, err := readLines(port, board, readInputs, inputs)
	if err != nil {
		return append(findings, t.fail(fmt.Sprintf("%s, asked about inputs %v, %v", unit, inputs, err), mendModbus(err)))
	}
	return append(findings, t.ok("of inputs %v, these read 1: %v", inputs, on))
}

func mendModbus(err error) string {
	switch {
	case errors.Is(err, errSilent):
		return "check the board's power, baud and unit, and try swapping the A and B wires"
	case errors.Is(err, errGarbled):
		return "check baud, parity and the A and B wires, and that this is the board's port and not a camera's"
	case errors.As(err, new(exception)):
		return "check that the board has those lines; the terminal marked 1 is line 0"
	}
	return "check the cable and the adapter"
}

// readLines returns those of the lines that are on.
func readLines(port port, board config.Board, function byte, lines []int) (on []int, err error) {
	count := 1
	for _, line := range lines {
		count = max(count, line+1)
	}
	request := sealed([]byte{byte(board.Unit), function, 0, 0, 0, byte(count)})
	// Both frames together have under 32 bytes, of 11 bits each.
	patience := turnaround + 32*11*time.Second/time.Duration(board.Baud)
	var bits []byte
	for range attempts {
		if bits, err = exchange(port, request, (count+7)/8, patience); !errors.Is(err, errSilent) && !errors.Is(err, errGarbled) {
			break
		}
	}
	for _, line := range lines {
		if err == nil && bits[line/8]>>(line%8)&1 == 1 {
			on = append(on, line)
		}
	}
	return on, err
}

func exchange(port port, request []byte, size int, patience time.Duration) ([]byte, error) {
	if _, err := port.Write(request); err != nil {
		return nil, err
	}
	deadline, heard := time.Now().Add(patience), make([]byte, 0, maxHeard)
	for len(heard) < maxHeard {
		if err := port.SetReadTimeout(max(0, time.Until(deadline))); err != nil {
			return nil, err
		}
		n, err := port.Read(heard[len(heard):maxHeard])
		if err != nil {
			return nil, err
		}
		if n == 0 {
			break
		}
		heard = heard[:len(heard)+n]
		if bits, found := findFrame(heard, []byte{request[0], request[1], byte(size)}, size); found {
			return bits, nil
		}
		if code, found := findFrame(heard, []byte{request[0], request[1] | 0x80}, 1); found {
			return nil, exception(code[0])
		}
	}
	// Some adapters hear what they send.
	if len(bytes.TrimPrefix(heard, request)) > 0 {
		return nil, errGarbled
	}
	return nil, errSilent
}

// findFrame looks, among any noise, for head and then size bytes of data and a good checksum.
func findFrame(heard, head []byte, size int) (data []byte, found bool) {
	end := len(head) + size
	for ; len(heard) >= end; heard = heard[1:] {
		if bytes.HasPrefix(heard, head) && bytes.HasPrefix(heard, sealed(heard[:end:end])) {
			return heard[len(head):end], true
		}
	}
	return nil, false
}

// sealed appends the CRC-16 of Modbus.
func sealed(frame []byte) []byte {
	crc := uint16(0xFFFF)
	for _, b := range frame {
		crc ^= uint16(b)
		for range 8 {
			crc = crc>>1 ^ crc&1*0xA001
		}
	}
	return binary.LittleEndian.AppendUint16(frame, crc)
}
