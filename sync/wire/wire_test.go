package wire_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/sync/wire"
)

// Gates in the field speak these bytes, so they never change.
func TestMessagesOnTheWire(t *testing.T) {
	first := wire.Position{}.Next([16]byte{})
	const at = `{"n":1,"hash":"66687aadf862bd776c8fc18b8e9f8e20"}`
	records := []wire.Record{[]byte(`{"z":"<&>","a":"京"}`)}
	for text, message := range map[string]wire.Message{
		`{"have":{"position":{"n":0},"ask":true}}`:                                      {Have: &wire.Have{Ask: true}},
		`{"facts":{"answers":{"n":0},"to":` + at + `,"records":[{"z":"<&>","a":"京"}]}}`: {Facts: &wire.Facts{To: first, Records: records}},
		`{"urgent":{"serial":7,"records":[{"z":"<&>","a":"京"}]}}`:                       {Urgent: &wire.Urgent{Serial: 7, Records: records}},
		`{"stored":{"serial":7}}`:                                                       {Stored: &wire.Stored{Serial: 7}},
	} {
		if encoded, err := message.Encode(); err != nil || strings.TrimSpace(string(encoded)) != text {
			t.Errorf("encoded as %s, %v; want %s", encoded, err, text)
		}
		if decoded, err := wire.Decode([]byte(text)); err != nil || !cmp.Equal(decoded, message) {
			t.Errorf("%s decoded as %+v, %v", text, decoded, err)
		}
	}
}

func TestALaterVersionsMessageIsEmpty(t *testing.T) {
	if m, err := wire.Decode([]byte(`{"not_yet_invented":{"id":1}}`)); err != nil || m != (wire.Message{}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestBadMessages(t *testing.T) {
	for payload, want := range map[string]string{
		"":                                    "malformed",
		`{"have":{"position":{"n":-1}}}`:      "malformed",
		`{"have":{"position":{"hash":"00"}}}`: "a hash has 32 digits",
		`{"have":{"position":{"hash":"` + strings.Repeat("z", 32) + `"}}}`: "invalid byte",
		"{}" + strings.Repeat(" ", wire.MaxMessageSize):                    "over the limit of 512 KiB",
	} {
		if _, err := wire.Decode([]byte(payload)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", payload, err, want)
		}
	}
}

func TestAPositionCoversTheOrderOfItsFacts(t *testing.T) {
	a, b, c := [16]byte{1}, [16]byte{2}, [16]byte{3}
	if start := (wire.Position{}); start.Next(a).Next(b).Next(c) == start.Next(b).Next(a).Next(c) {
		t.Error("two feeds share a position")
	}
}

func TestTopics(t *testing.T) {
	if topic := wire.Config.Topic("north"); topic != "boomgate/v1/gates/north/config" {
		t.Errorf("got %s", topic)
	}
	for topic, want := range map[string][2]string{
		"boomgate/v1/gates/north/up":          {"north", "up"},
		"boomgate/v1/gates/north":             {},
		"boomgate/v2/gates/north/up":          {},
		"boomgate/v1/lots/central/config/set": {},
	} {
		if gate, channel := wire.SplitTopic(topic); [2]string{gate, string(channel)} != want {
			t.Errorf("%s: got %q, %q", topic, gate, channel)
		}
	}
}
