package config

import (
	"fmt"
	"time"
)

// BoardDriver names an I/O protocol.
type BoardDriver string

// The board drivers.
const (
	BoardGPIO   BoardDriver = "gpio"
	BoardModbus BoardDriver = "modbus"
	// BoardExternal is a driver that the program embedding the agent supplies.
	BoardExternal BoardDriver = "external"
)

// Board is a set of relay outputs and loop inputs.
type Board struct {
	Driver BoardDriver `toml:"driver,required"`
	// Chip is a GPIO chip's label or path.
	Chip string `toml:"chip"`
	// Serial and Unit address a Modbus board.
	Serial
	Unit int `toml:"unit"`
}

// Level is the electrical level at which a line is active.
type Level string

// The levels.
const (
	ActiveHigh Level = "high"
	ActiveLow  Level = "low"
)

// Output is a relay on a board.
type Output struct {
	Board string        `toml:"io,required"`
	Line  int           `toml:"line,required"`
	Pulse time.Duration `toml:"pulse"`
	// Active is required on GPIO, where a wrong guess would hold the arm up.
	Active Level `toml:"active"`
}

// Input is a loop detector's contact on a board.
type Input struct {
	Board    string        `toml:"io,required"`
	Line     int           `toml:"line,required"`
	Active   Level         `toml:"active"`
	Debounce time.Duration `toml:"debounce"`
}

const (
	maxLine = 65535
	// maxModbusLine stays well below coil 255, which means every relay at once.
	maxModbusLine = 63
)

func (b *Board) setDefaults() {
	b.Serial = defaultSerial()
	b.Unit = 1
}

func (o *Output) setDefaults() { o.Pulse = 500 * time.Millisecond }

func (i *Input) setDefaults() {
	i.Active = ActiveHigh
	i.Debounce = 30 * time.Millisecond
}

func (b *Board) check(r *report, at key, taken claims) {
	oneOf(r, at.dot("driver"), b.Driver, BoardGPIO, BoardModbus, BoardExternal)
	switch b.Driver {
	case BoardModbus:
		b.Serial.check(r, at, taken)
		if b.DataBits != 8 {
			r.add(at.dot("data_bits"), "must be 8 for Modbus RTU")
		}
		between(r, at.dot("unit"), b.Unit, 1, 247)
		refuseKeys(r, at, BoardGPIO, "chip")
	case BoardGPIO:
		if b.Chip == "" {
			r.add(at.dot("chip"), "is required: the chip's label or path")
		}
		taken.claim(r, at.dot("chip"), fmt.Sprintf("the chip %.70q", b.Chip))
		refuseKeys(r, at, BoardModbus, "port", "baud", "data_bits", "parity", "stop_bits", "unit")
	default:
	}
}

// refuseKeys reports keys that only another driver reads, which would otherwise do nothing.
func refuseKeys(r *report, at key, owner BoardDriver, names ...string) {
	for _, name := range names {
		if r.has(at.dot(name)) {
			r.add(at.dot(name), "applies only to a board with driver = %q", owner)
		}
	}
}

func (o *Output) check(r *report, at key, boards map[string]Board, taken claims) {
	board := boardOf(r, at, o.Board, boards)
	board.checkLine(r, at.dot("line"), "output", o.Line, o.Board, taken)
	between(r, at.dot("pulse"), o.Pulse, 100*time.Millisecond, 10*time.Second)
	if board.Driver == BoardModbus {
		if o.Pulse%(100*time.Millisecond) != 0 {
			r.add(at.dot("pulse"), "%v is not a multiple of 100ms, the step of a Modbus board's timer", o.Pulse)
		}
		refuseKeys(r, at, BoardGPIO, "active")
	}
	if r.has(at.dot("active")) {
		oneOf(r, at.dot("active"), o.Active, ActiveHigh, ActiveLow)
	} else if board.Driver == BoardGPIO {
		r.add(at.dot("active"), `is required on a GPIO output: "high" or "low", whichever closes the relay`)
	}
}

func (i *Input) check(r *report, at key, boards map[string]Board, taken claims) {
	board := boardOf(r, at, i.Board, boards)
	board.checkLine(r, at.dot("line"), "input", i.Line, i.Board, taken)
	oneOf(r, at.dot("active"), i.Active, ActiveHigh, ActiveLow)
	between(r, at.dot("debounce"), i.Debounce, 0, 2*time.Second)
}

func (b *Board) checkLine(r *report, at key, kind string, line int, name string, taken claims) {
	highest := maxLine
	switch b.Driver {
	case BoardModbus:
		highest = maxModbusLine
	case BoardGPIO:
		// A chip numbers its inputs and outputs together.
		kind = "line"
	default:
	}
	between(r, at, line, 0, highest)
	taken.claim(r, at, fmt.Sprintf("%s %d of %s", kind, line, name))
}

func boardOf(r *report, at key, name string, boards map[string]Board) Board {
	board, ok := boards[name]
	if !ok {
		r.add(at.dot("io"), "there is no [io.%.70s] table", name)
	}
	return board
}
