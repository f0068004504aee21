package mqttlink

import (
	"context"
	"strconv"
	"testing"

	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
)

func TestTheOutboxKeepsOrderAndDropsWhatFindsNoRoom(t *testing.T) {
	box := &outbox{filled: wake.NewBell()}
	for n := range outboxSize + 1 {
		box.put(link.Message{Topic: strconv.Itoa(n)})
	}
	for n := range outboxSize {
		if m, ok := box.take(t.Context()); !ok || m.Topic != strconv.Itoa(n) {
			t.Fatalf("message %d is %q (%v)", n, m.Topic, ok)
		}
	}
	box.put(link.Message{Topic: "later"})
	if m, _ := box.take(t.Context()); m.Topic != "later" {
		t.Errorf("after the overflow came %q", m.Topic)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if m, ok := box.take(ended); ok {
		t.Errorf("an empty outbox gave %q", m.Topic)
	}
}
