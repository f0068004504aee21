package jsoncamera

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

func TestParse(t *testing.T) { parser.Test(t) }

func FuzzParse(f *testing.F) { parser.Fuzz(f) }

var car = &drivers.Read{Text: "ZX42QRT", Confidence: 1}

func with(members string) []string { return []string{"}", "," + members + "}"} }

var parser = contract.Parser{
	Driver: config.CameraJSON, Protocol: protocol,
	Sample: `{"plate":"ZX42QRT","time":"2026-03-01T08:15:00Z"}`,
	Cases: []contract.Case{
		{Name: "the least", Read: car},
		{Name: "the most", Edits: with(`"confidence":0.5,"track":7,"direction":"Away","picture":"/9j/","replay":false,"device_name":"in"`),
			Read: &drivers.Read{Text: "ZX42QRT", Confidence: 0.5, Track: "7", Leaving: true, Picture: []byte{0xFF, 0xD8, 0xFF}}},
		{Name: "milliseconds", Edits: []string{`"2026-03-01T08:15:00Z"`, "1772352900120"}, Read: car},
		{Name: "an offset with no colon", Edits: []string{"08:15:00Z", "09:15:00+0100"}, Read: car},
		{Name: "a byte order mark", Edits: []string{"{", "\uFEFF{"}, Read: car},
		{Name: "a null plate", Edits: []string{`"ZX42QRT"`, "null"}, Read: &drivers.Read{NoPlate: true, Confidence: 1}},
		{Name: "a real plate NULL", Edits: []string{"ZX42QRT", "NULL"}, Read: &drivers.Read{Text: "NULL", Confidence: 1}},
		{Name: "Milesight with no plate", Keys: "preset = 'milesight-lpr'", Document: `{"plate":"No Plates","time":"2026-03-01 16:15:00","confidence":"-","direction":"-"}`,
			Read: &drivers.Read{Text: "No Plates", NoPlate: true, Confidence: 1}},
		{Name: "Vaxtor going away", Keys: "preset = 'vaxtor'", Edits: with(`"confidence":"88","direction":"2"`), Read: &drivers.Read{Text: "ZX42QRT", Confidence: 0.88, Leaving: true}},
		{Name: "a replay", Edits: with(`"replay":true`), Kind: push.Stored},
		{Name: "a heartbeat", Document: `{"device_name":"in"}`, Kind: push.Alive},
		{Name: "a misspelt member", Edits: []string{"plate", "plat"}, Error: "not one of plate, time"},
		{Name: "no time", Edits: []string{"2026-03-01T08:15:00Z", "today"}, Error: "no time"},
		{Name: "a negative confidence", Edits: with(`"confidence":-1`), Error: "confidence"},
		{Name: "a long plate", Edits: []string{"ZX42QRT", strings.Repeat("A", 49)}, Error: "limit of 48"},
		{Name: "a long track", Edits: with(`"track":"` + strings.Repeat("1", 129) + `"`), Error: "limit of 128"},
		{Name: "a line break in a plate", Edits: []string{"ZX42", `ZX\n42`}, Error: "not utf-8 text"},
		{Name: "null", Document: "null", Error: "not a JSON object"},
	},
}
