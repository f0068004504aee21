package uplink_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestAGateBackAfter40DaysHasItsOldStayRepaired(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		car, then := gatetest.NewVisit("A1"), time.Now().AddDate(0, 0, -40)
		entry := car.Entered(then)
		b.Journal.Keep(entry, gatetest.NewVisit("B2").Entered(time.Now()))
		b.say(wire.Message{Facts: &wire.Facts{To: wire.Position{N: 9}}})
		time.Sleep(5 * time.Second)
		sent, _ := b.heard()
		if diff := cmp.Diff([]wire.Digest{wire.DigestOf(car.ID, []uuid.UUID{entry.ID})}, sent[0].Have.Unsettled); diff != "" {
			t.Error(diff)
		}
		b.say(wire.Message{Urgent: &wire.Urgent{Records: []wire.Record{entry.Record(), car.Exited(then.Add(time.Hour)).Record()}}})
		if inside := b.gate.Status().Inside; inside != 1 {
			t.Errorf("%d cars are inside", inside)
		}
	})
}

func TestOnlyAHaveLetsTrimmingBegin(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		b.gate.Heard = wake.NewBell()
		if b.say(nothingNew); len(b.gate.Heard) > 0 {
			t.Error("a batch counted as the cloud's position")
		}
		if b.say(wire.Message{Have: &wire.Have{}}); len(b.gate.Heard) == 0 {
			t.Error("a have was not passed on")
		}
	})
}
