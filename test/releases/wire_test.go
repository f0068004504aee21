package releases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/capture"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/sync/wire"
)

var someID, otherID = uuid.MustParse("019cacb3-3600-7000-8000-000000000001"), uuid.MustParse("019cacb3-3600-7000-8000-000000000002")

func TestReleasedTopicsAndFields(t *testing.T) {
	t.Parallel()
	s := released.Surface{"sealing of the key for pay codes": wire.KeyPurpose("GATE")}
	for _, channel := range constants("sync/wire", "Channel") {
		s["topic "+wire.Channel(channel).Topic("GATE")] = ""
	}
	for _, channel := range constants("sync/wire", "LotChannel") {
		s["topic "+wire.LotChannel(channel).Topic("LOT")] = ""
	}
	s.Fields("message", "json", reflect.TypeFor[wire.Message]())
	s.Fields("status", "json", reflect.TypeFor[wire.GateStatus]())
	s.Fields("enrollment request", "json", reflect.TypeFor[enrollment.Application]())
	s.Fields("enrollment answer", "json", reflect.TypeFor[enrollment.Papers]())
	s["POST "+enrollment.EnrollPath], s["POST "+enrollment.RenewPath] = "", ""
	released.Promise(t, "wire", s)
}

// messages has every message of MQTT and of the LAN, and sets every field.
func messages() []wire.Message {
	records := []wire.Record{released.NewStory(fact.Key("key")).Facts[1].Record()}
	first := wire.Position{}.Next(someID)
	car := wire.LiveCar{Serial: 3, Plate: "京A12345", Stay: someID, Verdict: "unpaid", Waiting: true, Due: 500, Currency: "CNY", Arm: "next", HasPicture: true}
	return []wire.Message{
		{Have: &wire.Have{Position: first, Ask: true, Ping: 7, Unsettled: []wire.Digest{wire.DigestOf(someID, []uuid.UUID{otherID, someID})}}},
		{Have: &wire.Have{Pong: 7, Clock: &wire.Clock{Time: released.Written, Rank: wire.ClockCarried, Source: "south", AgeMS: 1500}}},
		{Facts: &wire.Facts{Answers: first, To: first.Next(otherID), Records: records}},
		{Urgent: &wire.Urgent{Serial: 9, Records: records}},
		{Stored: &wire.Stored{Serial: 9}},
		{AskKey: &wire.AskKey{PublicKey: bytes.Repeat([]byte{9}, 32)}},
		{Key: &wire.Key{Sealed: bytes.Repeat([]byte{7}, 80)}},
		{Standing: &wire.Standing{Route: []string{"south", "east"}, Carried: first, Port: "7443", Revoked: []string{"key.signature"}}},
		{Watch: &wire.Watch{ForMS: 30_000}},
		{Live: &wire.LiveLanes{Lanes: []wire.LiveLane{{
			ID: "out", Direction: "exit", Turn: 4, Car: &car, ArmingLoop: "occupied", SafetyLoop: "clear", ArmPosition: "down", HeldUntil: released.Opened, Help: true,
		}}}},
		{Prepare: &wire.Prepare{Command: someID, Lane: "out"}},
		{Ready: &wire.Ready{Command: someID, Nonce: "T1"}},
		{Command: &wire.Command{ID: someID, Nonce: "T1", WithinMS: 5000, Action: wire.Open, Author: "ana", Reason: "ambulance", Turn: new(uint64(4))}},
		{Done: &wire.Done{Command: someID, Outcome: wire.Failed, Detail: "the board did not answer"}},
		{Fetch: &wire.Fetch{Request: otherID, Picture: wire.Picture{Stay: someID, Side: "entry"}, Offset: 49152}},
		{Fetch: &wire.Fetch{Request: otherID, Picture: wire.Picture{Lane: "out", Car: 3}}},
		{Chunk: &wire.Chunk{Request: otherID, Size: 4, Data: []byte{0xff, 0xd8, 0xff, 0xd9}}},
	}
}

func TestReleasedMessages(t *testing.T) {
	t.Parallel()
	released.Keep(t, "wire", func(_ *testing.T, dir string) {
		status := released.Status(released.Written)
		released.Unsampled("messages", append(released.NeverSet(messages()...), released.NeverSet(status)...)...)
		var lines []byte
		for _, m := range messages() {
			lines = append(lines, released.Must(m.Encode())...)
		}
		released.Write(dir, "messages.jsonl", lines)
		released.Write(dir, "status.json", released.Must(json.Marshal(status)))
	}, func(_ *testing.T, dir string) released.Answers {
		answers := released.Answers{
			"status":   released.ReadJSON[wire.GateStatus](dir, "status.json"),
			"position": wire.Position{}.Next(someID).Next(otherID), "digest": wire.DigestOf(someID, []uuid.UUID{otherID, someID}),
		}
		for i, line := range bytes.Split(bytes.TrimSpace(released.Read(dir, "messages.jsonl")), []byte("\n")) {
			answers[fmt.Sprintf("message %02d", i+1)] = released.Must(wire.Decode(line))
		}
		return answers
	})
}

// These pass through people's hands: a ticket on a display, a token in a mail, a capture in a report of a fault.
func TestReleasedTicketsTokensAndCaptures(t *testing.T) {
	t.Parallel()
	const file = "texts.json"
	keyOf := func(texts map[string]string) paycode.Key {
		return paycode.KeyOf([]byte(texts["secret"]), "central", "north", "fingerprint")
	}
	released.Keep(t, "tickets", func(_ *testing.T, dir string) {
		texts := map[string]string{"secret": "the secret of these fixtures"}
		ticket := paycode.Ticket{Gate: "north", Stay: someID, Amount: 1500, Currency: "CNY", Paid: 500}
		texts["path"], texts["code"], texts["reference"] = keyOf(texts).Path("central", ticket), keyOf(texts).Code(ticket).Spaced(), ticket.Reference()
		texts["token"] = enrollment.Token{Cloud: "cloud.invalid:8443", Authority: "fingerprint", Gate: "north", Secret: "once"}.Text()
		texts["capture"] = "boomgate-capture 1 9600 8N1\n" + capture.Chunk{At: 1.5e9, Data: []byte("\xbe\xa9A12345\r\n")}.String() + "\n"
		released.WriteJSON(dir, file, texts)
	}, func(_ *testing.T, dir string) released.Answers {
		texts := released.ReadJSON[map[string]string](dir, file)
		ticket := released.Must(keyOf(texts).Open("north", strings.TrimPrefix(texts["path"], "/pay/central/gate/north/")))
		code, _ := paycode.Parse(texts["code"])
		referred, _ := paycode.OfReference(texts["reference"])
		token, captured := released.Must(enrollment.ParseToken(texts["token"])), released.Must(capture.Parse("capture", strings.NewReader(texts["capture"])))
		return released.Answers{
			"ticket": ticket, "code is accepted": keyOf(texts).Accepts(ticket, code), "reference": ticket.Reference(), "referred to": referred,
			"token":   []string{token.Cloud, string(token.Authority), token.Gate, token.Secret},
			"capture": []any{captured.Line, captured.Chunks[0].At, captured.Chunks[0].Data},
		}
	})
}

func TestLaterTicketsTokensAndCapturesAreRefused(t *testing.T) {
	t.Parallel()
	_, ticket := paycode.Key{}.Open("north", "2.AAAA")
	_, token := enrollment.ParseToken("bge2_AAAA")
	_, captured := capture.Parse("capture", strings.NewReader("boomgate-capture 2 whatever follows\n"))
	for what, err := range map[string]error{"ticket": ticket, "token": token, "capture": captured} {
		if err == nil || !strings.Contains(err.Error(), "install a later boomgate") {
			t.Errorf("a later %s: %v", what, err)
		}
	}
}

func TestLaterMessagesAndFactsDoNoHarm(t *testing.T) {
	t.Parallel()
	if m, err := wire.Decode([]byte(`{"later":{"n":1}}`)); err != nil || m != (wire.Message{}) {
		t.Errorf("a later message gave %+v, %v", m, err)
	}
	record := fmt.Appendf(nil, `{"id":%q,"at":"2026-03-01T08:00:00Z","kind":"later","body":{"n":1},"more":true}`, someID)
	if f, err := fact.Decode(record); err != nil || !bytes.Equal(f.Record(), record) {
		t.Errorf("a later fact would be passed on as %s, %v", f.Record(), err)
	}
}
