package test

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	holdOffline    = "when_offline = \"hold\"\nrelease_after = \"1s\""
	releaseOffline = "when_offline = \"release\"\nrelease_after = \"1s\""
)

// outlastRelease returns once a gate whose lot allows it has released a car that came just now.
// A car that was already waiting at another offline gate has by then had its turn.
func outlastRelease(t *testing.T) {
	t.Helper()
	witness := newGate(t, rig.Wiring{Gate: "witness", Lot: &rig.Lot{Keys: releaseOffline}, Uplink: rig.Uplink(deadBroker(t))})
	witness.start()
	witness.enter("WITNESS1")
	witness.drive("out", "WITNESS1", "released")
}

// deadBroker returns the URL of a broker that hangs up on everyone.
func deadBroker(t *testing.T) string {
	t.Helper()
	cable, err := rig.NewCable("")
	must(t, err)
	cable.SetCut(true)
	t.Cleanup(func() { cable.Close() })
	return cable.URL()
}

func TestUnpaidCarWaitsAndItsRepeatedNoticeOpensOnce(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("AB123", "CD456")
	must(t, same("the waiting car", g.drive("out", "AB123", "unpaid"), car{"AB123", "unpaid", fee, "down"}))
	g.wantPulses(2, 0)

	notice := s.order("AB123").Paid()
	for i := range 3 {
		must(t, same("receipt", s.notify(notice), rig.Receipt{Honoured: true, Repeat: i > 0}))
	}
	g.awaitCar("out", "AB123", "paid")

	// Whatever the repeats sent to the gate has come before this later payment.
	s.pay("CD456")
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}, {Plate: "CD456", Paid: fee}}, g)
	g.wantPulses(2, 1)
}

func TestHoldingGateLetsOnlyThePaidCarOutAfterCrashes(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	g.enter("PAID1", "UNPAID1")
	s.pay("PAID1")
	awaitVisits(t, g, visit{Plate: "PAID1", Paid: fee}, visit{Plate: "UNPAID1", Due: fee})

	s.killBroker()
	g.crash()
	g.drive("out", "PAID1", "paid")
	g.wantPulses(2, 1)
	g.drive("out", "UNPAID1", "unpaid")
	outlastRelease(t)
	g.wantPulses(2, 1)
	must(t, same("online", g.status().Online, false))
	awaitVisits(t, g, visit{Plate: "PAID1", Exit: "paid", Paid: fee}, visit{Plate: "UNPAID1", Due: fee})
}

func TestOfflineEntriesReachTheCloudOnceThroughKills(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	var want []visit
	for round := range 2 {
		s.killBroker()
		g.awaitOffline()
		for i := range 10 {
			plate := fmt.Sprintf("OFF%d%d", round, i)
			g.enter(plate)
			want = append(want, visit{Plate: plate, Due: fee})
		}
		g.Kill()
		s.Kill()

		g.start()
		if unsent := g.status().Unsent; unsent < 10 {
			t.Fatalf("unsent is %d after 10 cars entered offline", unsent)
		}
		s.restartAll()
		g.awaitSynced()
		s.awaitAgreement(want, g)
	}
	g.wantPulses(len(want), 0)
}

func TestNoArmMovesOnStartReconnectOrReplay(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	g.wantPulses(0, 0)

	// The stores come to hold a car that left, and a paid one whose read was the exit's last.
	down := subscribe(t, dial(t, s.brokerURL()), gateTopic("north", "down"))
	g.enter("GONE1", "WAITS1", "FENCE1")
	s.pay("GONE1")
	g.drive("out", "GONE1", "paid")
	g.drive("out", "WAITS1", "unpaid")
	g.Kill()
	s.pay("WAITS1")
	visits := []visit{{Plate: "FENCE1", Due: fee}, {Plate: "GONE1", Exit: "paid", Paid: fee}, {Plate: "WAITS1", Paid: fee}}
	stillDown := func(after string) {
		t.Helper()
		t.Log("after", after)
		g.awaitSynced()
		s.awaitAgreement(visits, g)
		g.wantPulses(3, 1)
	}

	g.start()
	stillDown("a start")

	if len(down) == 0 {
		t.Fatal("no message to the gate was overheard")
	}
	for range len(down) {
		publish(t, s.brokerURL(), gateTopic("north", "down"), false, (<-down).Payload())
	}
	s.pay("FENCE1")
	visits[0] = visit{Plate: "FENCE1", Paid: fee}
	stillDown("every message was sent again")

	s.killBroker()
	g.awaitOffline()
	s.restartBroker()
	stillDown("a reconnect")

	g.Kill()
	g.emptyStore()
	g.start()
	stillDown("the whole feed was replayed into an empty store")
}
