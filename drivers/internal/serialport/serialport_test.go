package serialport

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/internal/sim/hardware"
)

func settings(path string) config.Serial {
	return config.Serial{Port: path, Baud: 9600, DataBits: 8, Parity: config.ParityNone, StopBits: 1}
}

func expectRefusal(t *testing.T, path, want string) {
	t.Helper()
	if _, err := Open(settings(path)); err == nil || !strings.HasPrefix(err.Error(), "cannot open "+path+": ") || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestOpenSaysWhatToDo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "port")
	expectRefusal(t, path, "no such device; check the cable")
	contract.Must(t, os.WriteFile(path, nil, 0o600))
	expectRefusal(t, path, "check that it is a serial port")

	contract.Must(t, os.Chmod(path, 0))
	if os.Geteuid() == 0 {
		// Root opens anything, so this one thread reads files as nobody.
		runtime.LockOSThread()
		contract.Must(t, unix.Setfsuid(65534))
		defer func() { contract.Must(t, unix.Setfsuid(0)) }()
	}
	expectRefusal(t, path, "permission denied; add the user to dialout")
}

func TestLineSettingsReachThePort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "port")
	camera, err := hardware.NewCamera(path)
	contract.Must(t, err)
	defer camera.Close()
	observer, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOCTTY, 0)
	contract.Must(t, err)
	defer observer.Close()

	port, err := Open(config.Serial{Port: path, Baud: 19200, DataBits: 8, Parity: config.ParityOdd, StopBits: 2})
	contract.Must(t, err)
	defer port.Close()
	got, err := unix.IoctlGetTermios(int(observer.Fd()), unix.TCGETS)
	contract.Must(t, err)
	const want = unix.B19200 | unix.PARODD | unix.CSTOPB
	if flags := got.Cflag & (unix.CBAUD | unix.PARODD | unix.CSTOPB); flags != want {
		t.Errorf("control flags are %#o, want %#o", flags, want)
	}
}
