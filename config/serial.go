package config

// Parity is a serial line's parity.
type Parity string

// The parities.
const (
	ParityNone Parity = "none"
	ParityEven Parity = "even"
	ParityOdd  Parity = "odd"
)

// Serial is a serial port and its line settings.
type Serial struct {
	Port     string `toml:"port"`
	Baud     int    `toml:"baud"`
	DataBits int    `toml:"data_bits"`
	Parity   Parity `toml:"parity"`
	StopBits int    `toml:"stop_bits"`
}

func defaultSerial() Serial {
	return Serial{Baud: 9600, DataBits: 8, Parity: ParityNone, StopBits: 1}
}

func (s *Serial) check(r *report, at key, taken claims) {
	r.requiredPath(at.dot("port"), &s.Port)
	taken.claim(r, at.dot("port"), "the port "+s.Port)
	between(r, at.dot("baud"), s.Baud, 300, 4_000_000)
	between(r, at.dot("data_bits"), s.DataBits, 7, 8)
	oneOf(r, at.dot("parity"), s.Parity, ParityNone, ParityEven, ParityOdd)
	between(r, at.dot("stop_bits"), s.StopBits, 1, 2)
}
