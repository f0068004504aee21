package config

// SignDriver names a sign protocol.
type SignDriver string

// The sign drivers.
const (
	// SignLED is the RS-485 LED and voice sign whose frames have 0x64 as their second byte.
	SignLED SignDriver = "led"
	// SignExternal is a driver that the program embedding the agent supplies.
	SignExternal SignDriver = "external"
)

// Colour is the colour of a sign's text.
type Colour string

// The colours.
const (
	Red    Colour = "red"
	Green  Colour = "green"
	Yellow Colour = "yellow"
)

// Sign is a lane's display for drivers.
type Sign struct {
	Driver SignDriver `toml:"driver,required"`
	Serial
	// Address is the first byte of each frame.
	Address int `toml:"address"`
	// Lines is how many lines of text the sign has.
	Lines int `toml:"lines"`
	// Columns is how many Latin letters fit on a line. A longer line scrolls.
	Columns int     `toml:"columns"`
	Colour  Colour  `toml:"colour"`
	Charset Charset `toml:"charset"`
	// Voice is false for a sign that must stay silent.
	Voice bool `toml:"voice"`
}

func (s *Sign) setDefaults() {
	s.Serial = defaultSerial()
	s.Lines, s.Columns, s.Colour, s.Charset, s.Voice = 4, 8, Red, GBK, true
}

func (s *Sign) check(r *report, at key, taken claims) {
	oneOf(r, at.dot("driver"), s.Driver, SignLED, SignExternal)
	if s.Driver != SignLED {
		return
	}
	s.Serial.check(r, at, taken)
	between(r, at.dot("address"), s.Address, 0, 255)
	between(r, at.dot("lines"), s.Lines, 1, 4)
	between(r, at.dot("columns"), s.Columns, 4, 64)
	oneOf(r, at.dot("colour"), s.Colour, Red, Green, Yellow)
	s.Charset.check(r, at.dot("charset"))
}
