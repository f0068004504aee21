package hardware

import "io"

// Camera is a serial plate camera.
type Camera struct{ cable }

// NewCamera plugs in a camera, with a link to its port at path.
func NewCamera(path string) (*Camera, error) {
	c := &Camera{cable{path: path, serve: func(line io.ReadWriter) { _, _ = io.Copy(io.Discard, line) }}}
	if err := c.Plug(); err != nil {
		return nil, err
	}
	return c, nil
}

// Send reports a plate in the default format. The driver drops what was sent
// before it opened the port.
func (c *Camera) Send(plate string) error {
	_, err := c.Write([]byte(plate + "\r\n"))
	return err
}

// Write sends bytes as they are.
func (c *Camera) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminal == nil {
		return 0, ErrUnplugged
	}
	return c.terminal.Write(data)
}
