package support

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestLogLinesKeepWhatHelps(t *testing.T) {
	m := &masker{public: map[string]bool{"in": true}}
	m.hide("open sesame")
	const head = `2026-03-01T08:15:00+0800 boomgate[612]: time=2026-03-01T08:15:00.123+08:00 level=WARN `
	for line, want := range map[string]string{
		head + `msg=pulse lane=in stay=0195a1c2-7b3e-7c11-8a55-3f2e9d6b1c04 arm=lifted`: "",
		head + `msg=alarm error="cannot open /dev/serial/by-id/usb-FTDI_FT232R-if00"`:   "",
		`systemd[1]: boomgate.service: Main process exited, code=killed, status=6/ABRT`: "",

		head + `msg=alarm text="lane \"in\" sent \"\\x02\\xbe\\xa9AZ9X87,93\\r\""`: head + `msg=alarm text="lane \"in\" sent \"\\x02??xx#x##,##\\r\""`,
		head + `msg="signed in" name="Ann Lee" from=127.0.0.1`:                     head + `msg="signed in" name="xxx xxx" from=127.0.0.1`,
		head + `msg=later car=hello`:                                               head + `msg=later car=xxxxx`,
		head + `msg=cut error="sent \"hello and \"world\""`:                        head + `msg=cut error="sent \"xxxxx xxx \"xxxxx\""`,
		head + `msg=cut error="sent hello`:                                         head + `msg=cut xxxxx="xxxx xxxxx`,

		`panic: no stay of 京A12345 or ZX-42-QRT`:           `panic: no stay of xx##### or xx-##-xxx`,
		`lane.step({0x5a58, 0x34}) lane.go:12 +0x1f`:       `lane.step({#x#x##, #x##}) lane.go:12 +0x1f`,
		`tcp://north:p@ss@broker:1883 refused open sesame`: `tcp://***@broker:1883 refused ***`,
		`bad token bge1_aGVsbG8gd29ybGQgaGVsbG8`:           `bad token xxx#_xxxxxx#xx##xxxxxxxxxxx#`,
	} {
		if want == "" {
			want = line
		}
		if got := m.logLine(line); got != want {
			t.Errorf("from %s\ngot  %s\nwant %s", line, got, want)
		}
	}
}

func TestNothingQuotedOrUnderAnUnknownKeySurvives(t *testing.T) {
	// No message or mask has these letters.
	const private = "QЖ京鲁ü"
	pieces := append(strings.Split(private, ""), `"`, `\`, " ", "=", "\n", "\xbe", "msg=", " text=", "`", "'")
	rapid.Check(t, func(t *rapid.T) {
		sent := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "sent"), "")
		var log strings.Builder
		slog.New(slog.NewTextHandler(&log, nil)).Warn("alarm", "name", sent, "error", fmt.Errorf("sent %q before %[1]q", sent))
		line := log.String()
		line = line[:rapid.IntRange(len(line)/2, len(line)).Draw(t, "cut")]
		if masked := new(masker).log(line); strings.ContainsAny(masked, private) {
			t.Fatalf("%s became %s", line, masked)
		}
	})
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSettingsShowOnlyWhatIsKnownToBeHarmless(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "good.token"), "in the file\n")
	m := &masker{public: map[string]bool{}}
	got, err := readSettings[config.Gate](write(t, filepath.Join(dir, "gate.toml"), `gate = "north" # a comment
AB123 = 1
lan = "not a table"
station = [{ token_file = "good.token" }, { token_file = "typed here" }]
[booth]
[cloud]
broker = "tcp://north:in-url@broker:1883"
password = "unknown key"
[io.relays]
baud = 9600
parity = "odd"
`), m).masked()
	const want = `xx### = ***
booth = {}
cloud.broker = ***
cloud.password = ***
gate = "north"
io.relays.baud = 9600
io.relays.parity = "odd"
lan = ***
station[1].token_file = "good.token"
station[2].token_file = ***
`
	if got != want || err != nil {
		t.Errorf("got %v and:\n%s", err, got)
	}
	if got := m.text(`"north": in the file, /etc/typed here, unknown key, "password_file"`); got != `"north": ***, /etc/***, ***, "password_file"` {
		t.Errorf("a message became %s", got)
	}
	if got, err := readSettings[config.Gate](write(t, filepath.Join(dir, "gate.toml"), "password = open sesame"), m).masked(); got != "" || err == nil {
		t.Errorf("a file that is not TOML gave %q and %v", got, err)
	}
}

func TestALongLogIsReadFromALineNearItsEnd(t *testing.T) {
	const line = "sent \"a plate\"\n"
	got, err := endOfFile(write(t, filepath.Join(t.TempDir(), "log"), strings.Repeat(line, maxLogFile/10)+"last\n"))
	if err != nil || len(got) > maxLogFile || !strings.HasPrefix(got, line) || !strings.HasSuffix(got, "last\n") {
		t.Errorf("got %v and %d bytes, from %.40q", err, len(got), got)
	}
}
