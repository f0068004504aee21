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
	if b.Driver == BoardModbus {
		b.Serial.check(r, at, taken)
		between(r, at.dot("unit"), b.Unit, 1, 247)
	}
	if b.Driver == BoardGPIO && !r.has(at.dot("chip")) {
		r.add(at.dot("chip"), "is required: the chip's label or path")
	}
}

func (o *Output) check(r *report, at key, boards map[string]Board, taken claims) {
	board := boardOf(r, at, o.Board, boards)
	taken.claim(r, at.dot("line"), fmt.Sprintf("output %d of %s", o.Line, o.Board))
	between(r, at.dot("pulse"), o.Pulse, 100*time.Millisecond, 10*time.Second)
	if board.Driver == BoardGPIO && o.Active == "" {
		r.add(at.dot("active"), `is required on a GPIO output: "high" or "low", whichever closes the relay`)
	}
}

func (i *Input) check(r *report, at key, boards map[string]Board, taken claims) {
	boardOf(r, at, i.Board, boards)
	taken.claim(r, at.dot("line"), fmt.Sprintf("input %d of %s", i.Line, i.Board))
	oneOf(r, at.dot("active"), i.Active, ActiveHigh, ActiveLow)
}

func boardOf(r *report, at key, name string, boards map[string]Board) Board {
	board, ok := boards[name]
	if !ok {
		r.add(at.dot("io"), "there is no [io.%.70s] table", name)
	}
	return board
}
