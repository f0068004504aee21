package config

import (
	"strings"
	"time"
	"unicode"
)

// CameraDriver names a camera protocol.
type CameraDriver string

// The camera drivers.
const (
	CameraSerial          CameraDriver = "serial"
	CameraVzenith         CameraDriver = "vzenith"
	CameraHikvision       CameraDriver = "hikvision"
	CameraAxis            CameraDriver = "axis"
	CameraDahua           CameraDriver = "dahua"
	CameraPlateRecognizer CameraDriver = "platerecognizer"
	// CameraJSON takes Boomgate's own body, for cameras whose template can be edited.
	CameraJSON CameraDriver = "json"
	// CameraExternal is a driver that the program embedding the agent supplies.
	CameraExternal CameraDriver = "external"
)

// Charset is the encoding of a camera's text. It is never guessed, since some
// plates are valid in both.
type Charset string

// The charsets.
const (
	UTF8 Charset = "utf-8"
	GBK  Charset = "gbk"
)

func (c *Charset) check(r *report, at key) {
	*c = Charset(strings.ToLower(string(*c)))
	oneOf(r, at, *c, UTF8, GBK)
}

// Camera is a lane's plate reader.
type Camera struct {
	// Preset names a product, and fills in the keys that the file leaves out.
	Preset string       `toml:"preset"`
	Driver CameraDriver `toml:"driver"`
	Serial
	Push
	// Start and Terminator are the bytes around a frame. A file may give them by
	// name, such as "STX". An empty Terminator means CR, LF or both.
	Start      string   `toml:"start"`
	Terminator string   `toml:"terminator"`
	Template   Template `toml:"template"`
	// ConfidenceScale is the number that the camera sends when it is certain.
	ConfidenceScale float64 `toml:"confidence_scale"`
	Charset         Charset `toml:"charset"`
	// NoPlate lists what the camera sends in place of a plate that it cannot read.
	NoPlate []string `toml:"no_plate"`
	// MinConfidence, from 0 to 1, is the floor under which a read counts as no plate.
	MinConfidence float64 `toml:"min_confidence"`
	// SilentAfter is how long a camera may send nothing before it is reported. 0 means for ever.
	SilentAfter time.Duration `toml:"silent_after"`
}

const (
	maxDelimiterLength = 8
	maxNoPlateTexts    = 32
)

var namedDelimiters = map[string]string{"STX": "\x02", "ETX": "\x03", "CR": "\r", "LF": "\n", "CRLF": "\r\n"}

func (c *Camera) check(r *report, at key, lane string, taken claims) {
	c.fillIn(r, at)
	if c.Driver == "" {
		r.add(at.dot("driver"), "is required, unless there is a preset")
	}
	oneOf(r, at.dot("driver"), c.Driver, CameraSerial, CameraVzenith, CameraHikvision, CameraAxis, CameraDahua, CameraPlateRecognizer, CameraJSON, CameraExternal)
	between(r, at.dot("min_confidence"), c.MinConfidence, 0, 1)
	switch {
	case c.Driver == CameraSerial:
		c.refuseKeys(r, at, "listen", "username", "password_file", "max_age", "time_zone", "leaving")
		c.Serial.check(r, at, taken)
		c.checkFrame(r, at)
	case c.Driver.pushes():
		c.refuseKeys(r, at, "port", "baud", "data_bits", "parity", "stop_bits", "start", "terminator", "template")
		c.Push.check(r, at, lane, taken)
	default:
		return
	}
	if c.SilentAfter != 0 {
		between(r, at.dot("silent_after"), c.SilentAfter, time.Second, 7*24*time.Hour)
	}
	between(r, at.dot("confidence_scale"), c.ConfidenceScale, 1, 10_000)
	c.Charset.check(r, at.dot("charset"))
	if len(c.NoPlate) > maxNoPlateTexts {
		r.add(at.dot("no_plate"), "is over the limit of %d texts", maxNoPlateTexts)
	}
	for i, text := range c.NoPlate {
		checkName(r, at.dot("no_plate").item(i), text)
	}
}

func (c *Camera) refuseKeys(r *report, at key, names ...string) {
	for _, name := range names {
		if r.has(at.dot(name)) {
			r.add(at.dot(name), "does not apply to the %q driver", c.Driver)
		}
	}
}

func (c *Camera) checkFrame(r *report, at key) {
	checkDelimiter(r, at.dot("start"), &c.Start)
	checkDelimiter(r, at.dot("terminator"), &c.Terminator)
	_, err := c.Template.Compile()
	r.check(at.dot("template"), err)

	literals := templateField.ReplaceAllString(string(c.Template), "")
	if c.endsFrame(c.Start) {
		r.add(at.dot("start"), "must differ from the terminator")
	}
	if c.endsFrame(literals) || c.Start != "" && strings.Contains(literals, c.Start) {
		r.add(at.dot("template"), "must leave out the frame's start and terminator, which have keys of their own")
	}
}

func (c *Camera) endsFrame(text string) bool {
	if c.Terminator == "" {
		return strings.ContainsAny(text, "\r\n")
	}
	return strings.Contains(text, c.Terminator)
}

// checkDelimiter also replaces a name with the bytes that it stands for.
func checkDelimiter(r *report, at key, delimiter *string) {
	if named, ok := namedDelimiters[strings.ToUpper(*delimiter)]; ok {
		*delimiter = named
	}
	// A delimiter that a plate could hold would cut that plate in two.
	inPlates := func(c rune) bool { return c > unicode.MaxASCII || unicode.IsLetter(c) || unicode.IsDigit(c) }
	if len(*delimiter) > maxDelimiterLength || strings.ContainsFunc(*delimiter, inPlates) {
		r.add(at, `must be "STX", "ETX", "CR", "LF", "CRLF", or up to %d ASCII characters that are not letters or digits`, maxDelimiterLength)
	}
}
