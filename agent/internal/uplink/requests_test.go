package uplink_test

import (
	"testing"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestARetainedCommandIsDroppedAndAFloodOfOthersHoldsUpNoFeed(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		command := wire.Message{Command: &wire.Command{Action: wire.Open}}
		b.session.Receive(link.Message{Topic: wire.Down.Topic("north"), Payload: gatetest.Must(command.Encode()), Retain: true})
		if b.heard(); len(b.gate.Requests()) > 0 {
			t.Fatal("a retained command was passed to the lanes")
		}
		for range cap(b.gate.Requests()) + 1 {
			b.say(command)
		}
		if answers := b.say(wire.Message{Have: &wire.Have{}}); len(b.gate.Requests()) == 0 || len(answers) == 0 || answers[0].Facts == nil {
			t.Fatalf("with %d requests waiting, a have got %+v", len(b.gate.Requests()), answers)
		}
	})
}
