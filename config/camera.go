package config

// CameraDriver names a camera protocol.
type CameraDriver string

// The camera drivers.
const (
	CameraSerial CameraDriver = "serial"
	// CameraExternal is a driver that the program embedding the agent supplies.
	CameraExternal CameraDriver = "external"
)

// Camera is a lane's plate reader.
type Camera struct {
	Driver CameraDriver `toml:"driver,required"`
	Serial
	// MinConfidence, from 0 to 1, is the floor under which a read counts as no plate.
	MinConfidence float64 `toml:"min_confidence"`
}

func (c *Camera) setDefaults() {
	c.Serial = defaultSerial()
}

func (c *Camera) check(r *report, at key, taken claims) {
	oneOf(r, at.dot("driver"), c.Driver, CameraSerial, CameraExternal)
	between(r, at.dot("min_confidence"), c.MinConfidence, 0, 1)
	if c.Driver == CameraSerial {
		c.Serial.check(r, at, taken)
	}
}
