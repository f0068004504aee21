package capture

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/config"
)

const head = "boomgate-capture 1 19200 7E2\n"

var line = config.Serial{Baud: 19200, DataBits: 7, Parity: config.ParityEven, StopBits: 2}

func TestAnEditedCaptureIsRead(t *testing.T) {
	got, err := Parse("f", strings.NewReader(strings.ReplaceAll(head+"# note\n\n 1 \"京A\"\n1.25\t\"\\xbe\\xa9\\r\\n\"", "\n", "\r\n")))
	want := &Capture{line, []Chunk{{time.Second, []byte("京A")}, {1250 * time.Millisecond, []byte("\xbe\xa9\r\n")}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

var faults = map[string]string{
	"":                            "f:1: a capture begins",
	"boomgate-capture 0 9600 8N1": "f:1: a capture begins",
	"boomgate-capture 2 9600 8N1": "f:1: the capture has a later format",
	"boomgate-capture 1 0 8N1":    "f:1: the baud rate",
	"boomgate-capture 1 9600 9N1": "f:1: the data bits",
	"boomgate-capture 1 9600 8N3": "f:1: the stop bits",
	head + `-1 "A"`:               "f:2: expected seconds",
	head + `1e3 "A"`:              "f:2: expected seconds",
	head + `1 "AB1`:               "f:2: the quoted bytes",
	head + `1 "\q"`:               "f:2: the quoted bytes",
	head + "1 \"\xbe\xa9\"":       "f:2: the line is not UTF-8",
	head + `999999999 "A"`:        "f:2: the time is over the limit",
	head + "2 \"A\"\n1.9 \"B\"":   "f:3: the time is earlier",
}

func TestFaultsCiteTheirLine(t *testing.T) {
	expect := func(text, want string) {
		if _, err := Parse("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
	for text, want := range faults {
		expect(text, want)
	}
	expect(head+strings.Repeat("#", MaxSize), "f is over the limit of 16 MiB")
}

// FuzzParse checks that whatever is accepted survives being written and read again.
func FuzzParse(f *testing.F) {
	for text := range faults {
		f.Add(text)
	}
	var every []byte
	for b := range 256 {
		every = append(every, byte(b))
	}
	f.Add(head + Chunk{MaxLength - time.Microsecond, every}.String())
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse("f", strings.NewReader(text))
		if err != nil {
			return
		}
		written := header(first.Line)
		for _, chunk := range first.Chunks {
			written += "\n" + chunk.String()
		}
		if second, err := Parse("f", strings.NewReader(written)); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%v became %v, %v", first, second, err)
		}
	})
}

type funcPort func([]byte) (int, error)

func (f funcPort) Read(into []byte) (int, error)  { return f(into) }
func (f funcPort) Write(data []byte) (int, error) { return f(data) }

func TestReplayKeepsTimeOnASlowPort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var got []Chunk
		port := funcPort(func(data []byte) (int, error) {
			got = append(got, Chunk{time.Since(began), data})
			time.Sleep(time.Second)
			return len(data), nil
		})
		chunks := []Chunk{{4 * time.Second, []byte("A")}, {12 * time.Second, []byte("B")}, {time.Hour, []byte("C")}}
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		err := Replay{Capture: &Capture{Chunks: chunks}, Speed: 4}.send(ctx, port)
		if want := []Chunk{{time.Second, []byte("A")}, {3 * time.Second, []byte("B")}}; !reflect.DeepEqual(got, want) {
			t.Errorf("sent %v, want %v", got, want)
		}
		if err == nil || !strings.Contains(err.Error(), "stopped after 2 bytes") {
			t.Errorf("an interrupted replay ended with %v", err)
		}
	})
}

func TestARecordingStopsAtItsLimitsWithAWholeCapture(t *testing.T) {
	for pause, want := range map[time.Duration]int{time.Millisecond: 4000, 24 * time.Hour: 7} {
		synctest.Test(t, func(t *testing.T) {
			noise := bytes.Repeat([]byte{0xFE}, 1024)
			port := funcPort(func(into []byte) (int, error) {
				time.Sleep(pause)
				return copy(into, noise), nil
			})
			var file bytes.Buffer
			stopped := Recording{Line: line, Begun: func() {}, Seen: func(Chunk) {}}.copy(t.Context(), port, &file)
			got, err := Parse("f", &file)
			if err != nil || stopped == nil || !strings.Contains(stopped.Error(), "at the limit") {
				t.Fatalf("it ended with %v, and reading gave %v", stopped, err)
			}
			if len(got.Chunks) < want || got.Chunks[0].At != pause || slices.ContainsFunc(got.Chunks, func(c Chunk) bool { return !bytes.Equal(c.Data, noise) }) {
				t.Errorf("%d chunks from %v, want %d whole ones from %v", len(got.Chunks), got.Chunks[0].At, want, pause)
			}
		})
	}
}

func TestOnlyADeadReplaysLinkIsReplaced(t *testing.T) {
	dir := t.TempDir()
	for old, replaced := range map[string]bool{"/dev/pts/999999": true, dir: false, filepath.Join(dir, "unplugged"): false} {
		path := filepath.Join(t.TempDir(), "camera")
		if err := os.Symlink(old, path); err != nil {
			t.Fatal(err)
		}
		if err := link("new", path); (err == nil) != replaced {
			t.Errorf("a link to %s: %v", old, err)
		}
	}
}
