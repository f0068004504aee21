package fleet_test

import (
	"encoding/json"
	"testing"

	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestOnlyAHelpCallWakesThoseWhoWatchOtherLots(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		var bells [3]wake.Bell
		for i, lot := range []string{north.Lot, "harbour", ""} {
			bells[i], _ = s.Changed(lot).Listen()
		}
		wakes := func(what string, wanted [3]int, happen func()) {
			t.Helper()
			happen()
			var rung [3]int
			for i, bell := range bells {
				if rung[i] = len(bell); rung[i] > 0 {
					<-bell
				}
			}
			want(t, "who is woken by "+what, rung, wanted)
		}
		alarms := func(all ...wire.Alarm) func() {
			return func() { s.report(north, wire.GateStatus{Online: true, Alarms: all}) }
		}
		camera, help := wire.Alarm{Code: "camera", Subject: "in"}, wire.Alarm{Code: "help", Subject: "out"}
		wakes("a lane", [3]int{1, 0, 0}, func() { s.say(north, wire.Message{Live: &wire.LiveLanes{}}) })
		wakes("an alarm", [3]int{1, 0, 0}, alarms(camera))
		wakes("a call", [3]int{1, 1, 1}, alarms(camera, help))
		wakes("its end", [3]int{1, 1, 1}, alarms(camera))
	})
}

func TestOneGatesOddTimeDoesNotSpoilTheFleetsList(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		s.session.Receive(link.Message{Topic: wire.Status.Topic(north.ID), Payload: []byte(`{"online":true,"unsent":7,"time":"2026-03-01T08:00:00+24:00"}`)})
		want(t, "the rest of its status", s.Gates()[0].Status.Unsent, 7)
		_, err := json.Marshal(s.Gates())
		want(t, "encoding the list", err, nil)
	})
}
