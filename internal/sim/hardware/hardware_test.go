package hardware

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pulseFrame = "0105020000050c71"
	holdPort   = "BOOMGATE_TEST_HOLD_PORT"
)

func TestMain(m *testing.M) {
	if path := os.Getenv(holdPort); path != "" {
		fmt.Println(pulseAndHold(path))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

// pulseAndHold plays an agent that locks the port, pulses and gets half way through another frame.
func pulseAndHold(path string) error {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY, 0)
	for tries := 0; errors.Is(err, unix.EBUSY) && tries < 1000; tries++ {
		time.Sleep(10 * time.Millisecond)
		fd, err = unix.Open(path, unix.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		return err
	}
	frames, _ := hex.DecodeString(pulseFrame + pulseFrame[:8])
	_, writeErr := unix.Write(fd, frames)
	_, readErr := unix.Read(fd, frames)
	return errors.Join(writeErr, readErr, unix.IoctlSetInt(fd, unix.TIOCEXCL, 0))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openPort(t *testing.T, path string) *os.File {
	t.Helper()
	port, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { port.Close() })
	must(t, port.SetDeadline(time.Now().Add(30*time.Second)))
	return port
}

func expectBytes(t *testing.T, port io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want)/2)
	_, err := io.ReadFull(port, got)
	must(t, err)
	if hex.EncodeToString(got) != want {
		t.Fatalf("read %x, want %s", got, want)
	}
}

func TestBoardAnswersThePublishedFrames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "board")
	board, err := NewBoard(path)
	must(t, err)
	defer board.Close()
	pulsed := make(chan int, 10)
	board.OnPulse(func(line int) { pulsed <- line })
	board.SetInput(0, true)
	board.SetInput(1, true)
	port := openPort(t, path)
	for _, exchange := range [][2]string{
		{"01050000ff008c3a", "01050000ff008c3a"},
		{"0101000000083dcc", "010101019048"},
		{"ff00" + "010500000000cdca", "010500000000cdca"},
		{"0105020100055db1", "0105020100055db1"},
		{"01020000000879cc", "01020103e189"},
		{hex.EncodeToString(withChecksum([]byte{1, 5, 0, 0, 0, 1})), "0185030291"},
	} {
		request, err := hex.DecodeString(exchange[0])
		must(t, err)
		_, err = port.Write(request)
		must(t, err)
		expectBytes(t, port, exchange[1])
	}
	if len(pulsed) != 2 || <-pulsed != 0 || <-pulsed != 1 || board.Active(0) {
		t.Error("want relay 0 closed and opened, and then relay 1 pulsed")
	}
}

func TestBoardOutlivesKilledAgentsThatAreNotRoot(t *testing.T) {
	// An ordinary test directory is closed to other users.
	directory, err := os.MkdirTemp("", "board")
	must(t, err)
	defer os.RemoveAll(directory)
	must(t, os.Chmod(directory, 0o755))
	path := filepath.Join(directory, "board")
	board, err := NewBoard(path)
	must(t, err)
	defer board.Close()

	for run := 1; run <= 3; run++ {
		agent := exec.CommandContext(t.Context(), "/proc/self/exe")
		agent.Env = append(os.Environ(), holdPort+"="+path)
		if os.Geteuid() == 0 {
			agent.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		_, err := agent.StdinPipe()
		must(t, err)
		output, err := agent.StdoutPipe()
		must(t, err)
		must(t, agent.Start())
		said, _ := bufio.NewReader(output).ReadString('\n')
		must(t, agent.Process.Kill())
		_ = agent.Wait()
		if said != "<nil>\n" || board.Pulses(0) != run {
			t.Fatalf("agent %d said %q, and the board counts %d pulses", run, said, board.Pulses(0))
		}
	}
}

func TestCameraSendsBytesUnchanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "camera")
	camera, err := NewCamera(path)
	must(t, err)
	defer camera.Close()
	port := openPort(t, path)
	must(t, camera.Send("A\x03\x13\x7f\xff"))
	expectBytes(t, port, "4103137fff0d0a")
}

func TestCameraIsNotBlockedByAPortThatNobodyReads(t *testing.T) {
	t.Parallel()
	camera, err := NewCamera(filepath.Join(t.TempDir(), "camera"))
	must(t, err)
	defer camera.Close()
	for range 3000 {
		must(t, camera.Send("AB123456"))
	}
}

func TestUnplugHangsUpAndRemovesTheLink(t *testing.T) {
	path := filepath.Join(t.TempDir(), "camera")
	must(t, os.Symlink("left-by-a-crash", path))
	camera, err := NewCamera(path)
	must(t, err)
	port := openPort(t, path)
	must(t, camera.Unplug())
	if _, err := port.Read(make([]byte, 1)); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("reading gave %v, want a hang-up", err)
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the link is still there: %v", err)
	}
	if err := camera.Send("AB123"); !errors.Is(err, ErrUnplugged) {
		t.Errorf("Send gave %v", err)
	}
	must(t, camera.Close())
	if err := camera.Plug(); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("Plug after Close gave %v", err)
	}
}

func TestOrdinaryFileIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	must(t, os.WriteFile(path, []byte("keep"), 0o600))
	if _, err := NewCamera(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("NewCamera gave %v", err)
	}
}
