package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

// Settings reads a camera's keys as a gate file gives them.
func Settings(t testing.TB, keys string) config.Camera {
	t.Helper()
	gate, err := config.ParseGate("gate.toml", []byte(`
gate = "north"
lot_file = "lot.toml"
io.board = { driver = "external" }
[[lane]]
id = "in"
direction = "entry"
open = { io = "board", line = 0 }
[lane.camera]
`+keys))
	Must(t, err)
	return gate.Lanes[0].Camera
}

// Parser is a protocol's parser, with a sample of a car seen at 2026-03-01 08:15:00 UTC, give or take a second.
type Parser struct {
	Driver   config.CameraDriver
	Protocol push.Protocol
	Sample   string
	Cases    []Case
}

// Case is the sample with some edits, and what must come of it.
type Case struct {
	Name string
	// Edits are pairs of old and new text. Document takes the place of the sample.
	Edits    []string
	Document string
	Keys     string

	// Read is nil unless the document is of a car. Kind is for one that is not.
	Read  *drivers.Read
	Kind  push.Kind
	Reply string
	Error string
}

var (
	sampleTime = time.Date(2026, 3, 1, 8, 15, 0, 0, time.UTC)
	// cameraZone is not UTC, so that a parser that ignores it fails.
	cameraZone = time.FixedZone("", 8*60*60)
	opensRelay = regexp.MustCompile(`(?i)"ok"|ioctrl|gpio`)
)

func (p Parser) settings(t testing.TB, keys string) config.Camera {
	return Settings(t, fmt.Sprintf("driver = %q\nlisten = '127.0.0.1:8090'\npassword_file = 'password'\n%s", p.Driver, keys))
}

func (p Parser) document(t testing.TB, c Case) []byte {
	document := cmp.Or(c.Document, p.Sample)
	for edit := range slices.Chunk(c.Edits, 2) {
		if !strings.Contains(document, edit[0]) {
			t.Fatalf("%s: the document lacks %q", c.Name, edit[0])
		}
		document = strings.ReplaceAll(document, edit[0], edit[1])
	}
	return []byte(document)
}

// Test runs the cases.
func (p Parser) Test(t *testing.T) {
	for _, c := range p.Cases {
		t.Run(c.Name, func(t *testing.T) {
			message, read, err := p.Protocol.Decode(p.document(t, c), p.settings(t, c.Keys), cameraZone)
			if c.Error != "" {
				if err == nil || !strings.Contains(err.Error(), c.Error) {
					t.Fatalf("got the error %v, want %q", err, c.Error)
				}
				return
			}
			Must(t, err)
			if c.Read != nil {
				c.Kind = push.Car
				if !reflect.DeepEqual(read, *c.Read) || message.Time.Sub(sampleTime).Abs() > time.Second {
					t.Errorf("got %+v at %v, want %+v at %v", read, message.Time, *c.Read, sampleTime)
				}
			}
			if message.Kind != c.Kind || c.Reply != "" && message.Reply != c.Reply {
				t.Errorf("got kind %d and the reply %s, want %d and %s", message.Kind, message.Reply, c.Kind, c.Reply)
			}
		})
	}
}

// Fuzz checks that no bytes make an unsound read, a reply that opens a relay, or an error that quotes them.
func (p Parser) Fuzz(f *testing.F) {
	const secret = "s3cr3t"
	for _, c := range p.Cases {
		f.Add(p.document(f, c))
	}
	f.Add([]byte(`{"` + secret + `":"` + secret + `"}<` + secret + `>`))
	charsets := []config.Camera{p.settings(f, ""), p.settings(f, "charset = 'gbk'")}
	f.Fuzz(func(t *testing.T, document []byte) {
		for _, settings := range charsets {
			message, read, err := p.Protocol.Decode(document, settings, cameraZone)
			switch {
			case err != nil:
				if strings.Contains(err.Error(), secret) || len(err.Error()) > 200 {
					t.Fatalf("the error quotes the document: %v", err)
				}
			case opensRelay.MatchString(message.Reply) || message.Reply != "" && !json.Valid([]byte(message.Reply)):
				t.Fatalf("unsound reply %s", message.Reply)
			case message.Kind == push.Car && (message.Time.IsZero() || !isSound(read)):
				t.Fatalf("unsound read %+v at %v", read, message.Time)
			}
		}
	})
}

func isSound(read drivers.Read) bool {
	isText := !strings.ContainsRune(read.Text, utf8.RuneError) && !strings.ContainsFunc(read.Text, unicode.IsControl)
	return isText && utf8.RuneCountInString(read.Text) <= 48 && read.Confidence >= 0 && read.Confidence <= 1 && (read.Text != "" || read.NoPlate)
}
