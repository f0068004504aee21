package uplink_test

import (
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/handover"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/sync/wire"
)

func (b *broker) expectKeyAlarmAfter(wait time.Duration, want bool) {
	b.t.Helper()
	time.Sleep(wait)
	_, status := b.heard()
	if got := slices.ContainsFunc(status.Alarms, func(a wire.Alarm) bool { return a.Code == string(alarm.PayCodes) }); got != want {
		b.t.Fatalf("the alarms are %+v; want one for the key: %t", status.Alarms, want)
	}
}

func TestAGateWithNoKeyForPayCodesSaysSo(t *testing.T) {
	const payURL = "pay_url = 'https://pay.example'"
	connected(t, true, func(t *testing.T, b *broker) {
		b.expectKeyAlarmAfter(time.Minute, false)
		b.LotFile.Offer([]byte(gatetest.LotFile(2, "5.00", payURL)))
		b.expectKeyAlarmAfter(29*time.Second, false)
		b.expectKeyAlarmAfter(2*time.Second, true)

		sent := b.say(nothingNew)
		i := slices.IndexFunc(sent, func(m wire.Message) bool { return m.AskKey != nil })
		if i < 0 {
			t.Fatalf("back online, it sent %+v and did not ask for its key", sent)
		}
		key := paycode.KeyOf([]byte("secret"), "central", "north", "")
		b.say(wire.Message{Key: &wire.Key{Sealed: gatetest.Must(handover.Seal(sent[i].AskKey.PublicKey, wire.KeyPurpose("north"), key[:]))}})
		b.expectKeyAlarmAfter(time.Second, false)
	})
	connected(t, false, func(_ *testing.T, b *broker) {
		b.LotFile.Offer([]byte(gatetest.LotFile(2, "5.00", payURL)))
		b.expectKeyAlarmAfter(time.Minute, false)
	})
}
