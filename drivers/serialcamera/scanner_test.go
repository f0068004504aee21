package serialcamera

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
)

const (
	gbk    = "charset = 'gbk'\n"
	stxETX = "start = 'STX'\nterminator = 'ETX'\n"
	scored = "template = '{plate},{confidence}'\n"
)

type outcome struct {
	reads    []drivers.Read
	problems string
}

// scan feeds the chunks, and then lets the line fall silent.
func scan(t testing.TB, settings config.Camera, chunks ...string) outcome {
	t.Helper()
	var got outcome
	s, err := newScanner(settings, func(read drivers.Read) { got.reads = append(got.reads, read) }, func(problem error) {
		if problem != nil {
			got.problems += problem.Error() + "\n"
		}
	})
	contract.Must(t, err)
	for _, chunk := range chunks {
		s.feed([]byte(chunk))
		if len(s.pending) > 4*maxFrame {
			t.Fatalf("%d bytes are pending", len(s.pending))
		}
	}
	s.abandon()
	return got
}

func plates(texts ...string) []drivers.Read {
	var reads []drivers.Read
	for _, text := range texts {
		reads = append(reads, drivers.Read{Text: text, Confidence: 1})
	}
	return reads
}

func TestFrames(t *testing.T) {
	for _, test := range []struct {
		name, keys, stream string
		reads              []drivers.Read
		problem            string
	}{
		{"any line end", "", "AB1\rCD2\nEF3\r\n\r\nG\n", plates("AB1", "CD2", "EF3", "G"), ""},
		{"padding", "", " AB 123 \x00\x00\r\n\x00\x00", plates("AB 123"), ""},
		{"other scripts", "", "京AZ9X87\nMÜ-AB 12\nА123ВС77\nกข 1234\n", plates("京AZ9X87", "MÜ-AB 12", "А123ВС77", "กข 1234"), ""},
		{"own terminator", "terminator = '##'", "AB1##CD2##", plates("AB1", "CD2"), ""},
		{"CR set and CRLF sent", "terminator = 'CR'", "A1\r\nB2\r\n", plates("A1", "B2"), ""},
		{"STX and ETX", stxETX, "\x02AB123\x03\r\n\x02CD456\x03", plates("AB123", "CD456"), ""},
		{"GBK that is valid UTF-8", gbk, "\xC2\xB3A12345\r\xD4\xA5B1234\xD1\xA7\r", plates("鲁A12345", "豫B1234学"), ""},

		{"confidence", scored, "AB123,93\nCD456, 7.5\nEF789,\n", []drivers.Read{{Text: "AB123", Confidence: 0.93}, {Text: "CD456", Confidence: 0.075}, {Text: "EF789", Confidence: 1}}, ""},
		{"confidence out of 1", scored + "confidence_scale = 1", "AB123,0.5\n", []drivers.Read{{Text: "AB123", Confidence: 0.5}}, ""},
		{"skipped fields", `template = "{skip}\t{plate}\t{skip}"`, "08:15\tAB123\tNLD\t4\n", plates("AB123"), ""},
		{"fixed width", stxETX + "template = '{skip:16}{plate}'", "\x022026030108150001ZX42QRT\x03", plates("ZX42QRT"), ""},
		{"country suffix", "template = '{plate}-{skip:3}'", "ZX-42-QRT-NLD\n", plates("ZX-42-QRT"), ""},
		{"braces as text", `template = '{"lp":"{plate}"}'`, `{"lp":"AB123"}` + "\n", plates("AB123"), ""},

		{"no plate", "no_plate = ['Not defined', '???']", "NOT DEFINED\n???\n", []drivers.Read{{Text: "NOT DEFINED", NoPlate: true, Confidence: 1}, {Text: "???", NoPlate: true, Confidence: 1}}, ""},
		{"no plate in GBK", gbk + "no_plate = ['_无_']", "_\xCE\xDE_\n", []drivers.Read{{Text: "_无_", NoPlate: true, Confidence: 1}}, ""},
		{"no plate after noise", "no_plate = ['NOREAD']", "\xFF#NOREAD\n", []drivers.Read{{Text: "NOREAD", NoPlate: true, Confidence: 1}}, ""},
		{"blank plate", scored, ",0\n", []drivers.Read{{NoPlate: true}}, ""},
		{"NONE can be a plate", "", "NONE\n", plates("NONE"), ""},

		{"noise first", "", "\x00\xFF\xFE\x13#!AB123\r\n", plates("AB123"), ""},
		{"noise first in GBK", gbk, "\xFF\xFE\xBE\xA9AZ9X87\n\xFEAB123\n", plates("京AZ9X87", "AB123"), ""},
		{"a flood first", "", strings.Repeat("\xFF\x01", 5*maxFrame) + "AB123\n", plates("AB123"), ""},
		{"noise alone", "", "\xFF\x00\r\xFE", nil, ""},
		{"noise that may be text", "", "x\x91q\x80AB123\n", plates("AB123"), "skipped as noise"},
		{"noise before a start", stxETX, "junk\xFF\x02AB123\x03", plates("AB123"), ""},
		{"noise before fixed text", "template = 'LP={plate}'", "\xFFjunkLP=AB123\n", plates("AB123"), ""},
		{"noise that ends in a letter", "", "\x00x\n", nil, "not utf-8 text"},

		{"damaged plate", "", "AB\xFF1234\n", nil, "not utf-8 text"},
		{"damaged plate after a start", stxETX, "\x02\xFFB1234\x03", nil, "not utf-8 text"},
		{"damaged end", "", "AB123\xC0\n", nil, "not utf-8 text"},
		{"GBK read as UTF-8", "", "\xBE\xA9AZ9X87\n", plates("AZ9X87"), "check charset (now utf-8)"},
		{"鲁 does not become 3", "", "\xC2\xB3A12345\n", plates("A12345"), "check charset (now utf-8)"},
		{"UTF-8 read as GBK", gbk, "粤B12345\n", plates("菠B12345"), "check charset (now gbk)"},
		{"field missing", scored, "AB123\n", nil, `"AB123", which does not fit the template`},
		{"field too many", scored, "AB123,NLD,93\n", nil, "does not fit the template"},
		{"confidence too high", scored, "AB123,930\n", nil, "over confidence_scale (now 100)"},
		{"only punctuation", "", "---\n", nil, "add it to no_plate"},
		{"long plate", "", strings.Repeat("A", maxPlate+1) + "\n", nil, "limit of 48 characters"},
		{"longest frame", "template = '{skip},{plate}'", strings.Repeat("x", maxFrame-4) + ",AB1\n", plates("AB1"), ""},
		{"long frame", "", strings.Repeat("A", 4*maxFrame+5) + "\nAB123\n", plates("AB123"), "limit of 1024 bytes"},
		{"no terminator", "", "AB123", nil, `"AB123" and no terminator`},
		{"no start", stxETX, "B123\x03", nil, "no start"},
		{"broken off", stxETX, "\x02AB1\x02CD456\x03", plates("CD456"), `broke off the frame "AB1"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			settings := settingsWith(t, test.keys)
			for cut := 0; cut < len(test.stream); cut += 1 + len(test.stream)/100 {
				got := scan(t, settings, test.stream[:cut], test.stream[cut:])
				if !reflect.DeepEqual(got.reads, test.reads) {
					t.Fatalf("cut at %d: read %+v, want %+v", cut, got.reads, test.reads)
				}
				if !strings.Contains(got.problems, test.problem) || test.problem == "" && got.problems != "" {
					t.Fatalf("cut at %d: reported %q, want %q", cut, got.problems, test.problem)
				}
			}
		})
	}
}

func TestNoStrayByteChangesAProvince(t *testing.T) {
	inUTF8, inGBK := settingsWith(t, ""), settingsWith(t, gbk)
	for _, province := range "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼" {
		plate := string(province) + "A12345"
		encoded, err := simplifiedchinese.GBK.NewEncoder().String(plate)
		contract.Must(t, err)
		for b := range 256 {
			if b >= ' ' && b <= '~' {
				continue
			}
			stray := string([]byte{byte(b)})
			for _, got := range []outcome{scan(t, inUTF8, stray, plate, "\r\n"), scan(t, inGBK, stray, encoded, "\r\n")} {
				if !reflect.DeepEqual(got.reads, plates(plate)) {
					t.Fatalf("%q before %s gave %+v", stray, plate, got)
				}
			}
		}
	}
}

// FuzzScanner checks that no bytes make an unsound read, or spoil the next frame.
func FuzzScanner(f *testing.F) {
	formats := []struct {
		settings config.Camera
		next     string
	}{
		{settingsWith(f, ""), "\xFF\x00京AZ9X87\r\n"},
		{settingsWith(f, gbk+scored), "\xFF\x00\xBE\xA9AZ9X87,100\r\n"},
		{settingsWith(f, stxETX+"template = '{skip:2}{plate};{skip}'"), "\x0201京AZ9X87;x\x03"},
	}
	for _, seed := range []string{"", "AB123\r\n", "AB1", "\xC2\xB3A1,93\n", "\x0201AB1;\x03\x02", "\xAA\xA1AB12,1\r"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, format := range formats {
			got := scan(t, format.settings, string(stream), format.next)
			if len(got.reads) == 0 || !reflect.DeepEqual(got.reads[len(got.reads)-1:], plates("京AZ9X87")) {
				t.Fatalf("the next frame was spoilt: %+v", got)
			}
			for _, read := range got.reads {
				sound := !strings.ContainsRune(read.Text, utf8.RuneError) && utf8.RuneCountInString(read.Text) <= maxPlate
				if !sound || read.Confidence < 0 || read.Confidence > 1 || read.Text == "" && !read.NoPlate {
					t.Fatalf("unsound read %+v", read)
				}
			}
		}
	})
}
