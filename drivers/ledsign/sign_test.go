package ledsign

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/internal/sim/hardware"
)

func settings(port string) config.Sign {
	return config.Sign{
		Serial: config.Serial{Port: port, Baud: 115200, DataBits: 8, Parity: config.ParityNone, StopBits: 1},
		Lines:  4, Columns: 8, Colour: config.Red, Charset: config.GBK, Voice: true,
	}
}

type bench struct {
	drivers.Sign
	*contract.Running
	t      *testing.T
	device *hardware.Sign
}

func setUp(t *testing.T) bench {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "sign")
	device, err := hardware.NewSign(path)
	contract.Must(t, err)
	t.Cleanup(func() { contract.Must(t, device.Close()) })
	driver := New(settings(path))
	running := contract.RunSign(t, driver)
	running.AwaitHealthy()
	return bench{driver, running, t, device}
}

func (b bench) await(lines []string, spoken ...string) {
	b.t.Helper()
	contract.Eventually(b.t, fmt.Sprintf("the sign shows %q and has said %q", lines, spoken), func() bool {
		return slices.Equal(b.device.Lines(), lines) && slices.Equal(b.device.Spoken(), spoken)
	})
}

func TestKnownFrames(t *testing.T) {
	if got := fmt.Sprintf("% X", speechFrame(settings(""), "欢迎光临")); got != "00 64 FF FF 30 09 01 BB B6 D3 AD B9 E2 C1 D9 32 58" {
		t.Errorf("speech: %s", got)
	}
	// The known frame shows its line once, where the driver's stay up.
	line := lineFrame(settings(""), 0, "ZX42QRT")
	data := line[6 : len(line)-2]
	data[8]++
	if got := fmt.Sprintf("% X", frame(0, line[4], data)); got != "00 64 FF FF 62 1A 00 00 01 00 05 00 01 03 01 FF 00 00 00 00 00 00 00 07 00 5A 58 34 32 51 52 54 36 0E" {
		t.Errorf("line: %s", got)
	}
}

func TestOnlyALineThatDoesNotFitScrolls(t *testing.T) {
	for text, want := range map[string]byte{"12345678": enterAtOnce, "123456789": enterScrolling, "欢迎光临": enterAtOnce, "京AZ9X87D": enterScrolling} {
		if got := lineFrame(settings(""), 0, text)[7]; got != want {
			t.Errorf("%s enters by %d", text, got)
		}
	}
}

func TestLatestTextIsShownAndWipedAtTheEnd(t *testing.T) {
	b := setUp(t)
	b.Show(drivers.SignText{Lines: []string{"鲁A12345", "请缴费", "5.00"}, Speech: "请缴费"})
	b.await([]string{"鲁A12345", "请缴费", "5.00"}, "请缴费")
	for i := range 10_000 {
		b.Show(drivers.SignText{Lines: []string{fmt.Sprint(i)}})
	}
	b.await([]string{"9999"}, "请缴费")
	b.Stop()
	b.await(nil, "请缴费")
}

func TestTextButNotSpeechComesBackAfterAReplug(t *testing.T) {
	b := setUp(t)
	b.Show(drivers.SignText{Lines: []string{"AB123"}, Speech: "hello"})
	b.await([]string{"AB123"}, "hello")
	contract.Must(t, b.device.Unplug())
	b.AwaitTrouble("check")
	b.await(nil, "hello")
	contract.Must(t, b.device.Plug())
	b.AwaitHealthy()
	b.await([]string{"AB123"}, "hello")
	b.Show(drivers.SignText{Speech: "goodbye"})
	b.await(nil, "hello", "goodbye")
}

func TestTextStaysTextAndFitsItsFrame(t *testing.T) {
	b := setUp(t)
	long := strings.Repeat("京", 200)
	b.Show(drivers.SignText{Lines: []string{"a\x00\r\nb`Y\u202E", "LÖ ¥5 £5 €5 🚗\xFF", long, "four", "five"}, Speech: "[v0]" + long})
	b.await([]string{"a   b'Y", "LO ￥5 ￡5 EUR5 ??", strings.Repeat("京", 113), "four five"}, "(v0)"+strings.Repeat("京", 120))
}

func TestSpeechIsDroppedWhenLateOrUnwanted(t *testing.T) {
	for _, test := range []struct {
		voice  bool
		after  time.Duration
		frames int
	}{{true, speechLife, 5}, {true, speechLife + 1, 4}, {false, 0, 4}} {
		s := New(settings("")).(*sign)
		s.settings.Voice = test.voice
		s.Show(drivers.SignText{Speech: "hello"})
		frames := 0
		for sent := make([][]byte, 4); s.next(sent, s.shownAt.Add(test.after)) != nil; {
			frames++
		}
		if frames != test.frames {
			t.Errorf("%+v: got %d frames", test, frames)
		}
	}
}
