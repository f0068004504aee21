package capture

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/serialcamera"
	"github.com/boomgate/boomgate/internal/capture/tty"
)

// lastWords is left to the driver for the bytes that came just before the end.
const lastWords = 200 * time.Millisecond

// Reader shows how a lane's camera settings read bytes. It passes them to the
// real driver through a pseudo-terminal, so the two cannot disagree.
type Reader struct {
	device *tty.Pseudo
	stop   func()
	done   sync.WaitGroup
}

// NewReader returns a reader that calls show for each read and each bad frame.
func NewReader(camera config.Camera, show func(string)) (*Reader, error) {
	device, err := tty.NewPseudo()
	if err != nil {
		return nil, err
	}
	port := camera.Port
	// A pseudo-terminal has no parity, and only whole bytes.
	camera.Port, camera.Parity, camera.DataBits = device.Path, config.ParityNone, 8
	ctx, stop := context.WithCancel(context.Background())
	r, opened := &Reader{device: device, stop: stop}, make(chan struct{})
	markOpened := sync.OnceFunc(func() { close(opened) })
	r.done.Go(func() {
		serialcamera.New(camera).Run(ctx, drivers.CameraEvents{
			Read: func(read drivers.Read) { show(describe(read, camera.MinConfidence)) },
			Health: func(err error) {
				markOpened()
				if err != nil {
					show("alarm: " + strings.ReplaceAll(err.Error(), device.Path, port))
				}
			},
		})
	})
	<-opened
	return r, nil
}

func describe(read drivers.Read, minConfidence float64) string {
	switch {
	case read.NoPlate:
		return "read: no plate"
	case read.Confidence < minConfidence:
		return fmt.Sprintf("read: no plate, since %q has confidence %.2f, under min_confidence", read.Text, read.Confidence)
	}
	return fmt.Sprintf("read: %q, confidence %.2f", read.Text, read.Confidence)
}

// Feed gives up on a driver that is not reading, since the recording matters more.
func (r *Reader) Feed(data []byte) {
	if r.device.SetWriteDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = r.device.Write(data)
	}
}

func (r *Reader) Close() {
	time.Sleep(lastWords)
	r.stop()
	r.done.Wait()
	r.device.Close()
}
