package hardware

import (
	"sync"
	"time"
)

// Lines is how many relays a Board has, and how many inputs.
const Lines = 64

// Board is a Modbus RTU relay board at unit 1, with the timed-pulse command. It
// keeps its state while it is unplugged.
type Board struct {
	cable

	state    sync.Mutex
	relays   [Lines]relay
	inputs   [Lines]bool
	requests map[Function]int
	faults   Faults
	onPulse  func(line int)
}

type relay struct {
	held      bool
	pulseEnds time.Time
	pulses    int
}

func (r relay) active() bool { return r.held || time.Now().Before(r.pulseEnds) }

// Faults says how a Board misbehaves. The zero value is a sound board.
type Faults struct {
	// Dead hears and says nothing, like a board with no power.
	Dead bool
	// Mute obeys but never replies, like a board whose sender has failed.
	Mute bool
	// Echo returns each request before its reply, like some two-wire adapters. It outlives Dead.
	Echo bool
	// Noise comes before each reply.
	Noise []byte
	// Trickle sends replies a byte at a time.
	Trickle bool
	// Ignore lists functions that get no reply.
	Ignore []Function
	// Refuse maps functions to the exception code that they get.
	Refuse map[Function]byte
	// MissPulses loses pulse commands on their way to the board.
	MissPulses bool
	// LosePulseReplies pulses, but loses the reply.
	LosePulseReplies bool
	// RefusePulses answers pulse commands with this exception code, unless it is 0.
	RefusePulses byte
}

// NewBoard plugs in a board, with a link to its port at path.
func NewBoard(path string) (*Board, error) {
	b := &Board{requests: map[Function]int{}}
	b.path, b.serve = path, b.answerRequests
	if err := b.Plug(); err != nil {
		return nil, err
	}
	return b, nil
}

// SetInput closes or opens an input's contact.
func (b *Board) SetInput(line int, active bool) {
	b.state.Lock()
	defer b.state.Unlock()
	b.inputs[line] = active
}

// SetRelay holds a relay on or off, as another program might have left it. It counts no pulse.
func (b *Board) SetRelay(line int, active bool) {
	b.state.Lock()
	defer b.state.Unlock()
	b.relays[line].held, b.relays[line].pulseEnds = active, time.Time{}
}

// Pulses counts the commands that have closed a relay, timed or not.
func (b *Board) Pulses(line int) int {
	b.state.Lock()
	defer b.state.Unlock()
	return b.relays[line].pulses
}

// Active reports whether a relay is closed now.
func (b *Board) Active(line int) bool {
	b.state.Lock()
	defer b.state.Unlock()
	return b.relays[line].active()
}

// Requests counts the requests sent with a function, whatever became of them.
func (b *Board) Requests(function Function) int {
	b.state.Lock()
	defer b.state.Unlock()
	return b.requests[function]
}

// OnPulse has notify called as soon as a command that closes a relay has been
// read. The reply waits for it, and it must not plug, unplug or close the board.
func (b *Board) OnPulse(notify func(line int)) {
	b.state.Lock()
	defer b.state.Unlock()
	b.onPulse = notify
}

// SetFaults replaces the board's faults.
func (b *Board) SetFaults(faults Faults) {
	b.state.Lock()
	defer b.state.Unlock()
	b.faults = faults
}
