package test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestOfflineReleaseRecordsADebtThatALatePaymentSettles(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: releaseOffline})
	g := s.startGate("north")
	g.enter("LATE1", "UNSEEN1")
	g.awaitSynced()
	g.cut()
	s.pay("UNSEEN1")
	g.drive("out", "LATE1", "released")
	g.drive("out", "UNSEEN1", "released")
	awaitVisits(t, g, visit{Plate: "LATE1", Exit: "offline", Due: fee}, visit{Plate: "UNSEEN1", Exit: "offline", Due: fee})

	g.mend()
	settled := visit{Plate: "UNSEEN1", Exit: "offline", Paid: fee}
	s.awaitAgreement([]visit{{Plate: "LATE1", Exit: "offline", Due: fee}, settled}, g)
	s.pay("LATE1")
	s.awaitAgreement([]visit{{Plate: "LATE1", Exit: "offline", Paid: fee}, settled}, g)
	g.wantPulses(2, 2)
}

func TestOfflineReleaseStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	keys := releaseOffline + "\nrelease_up_to = \"5.00\""
	s := startSite(t, rig.Lot{Keys: keys})
	g := s.startGate("north")
	g.enter("ATLIMIT")
	s.putLot(rig.Lot{Keys: keys, Version: 2, Price: "5.01"})
	g.awaitVersion(2)
	g.enter("OVER")

	g.cut()
	g.drive("out", "ATLIMIT", "released")
	g.drive("out", "OVER", "unpaid")
	outlastRelease(t)
	g.wantPulses(2, 1)
	awaitVisits(t, g, visit{Plate: "ATLIMIT", Exit: "offline", Due: fee}, visit{Plate: "OVER", Due: fee + 1})
}

func TestPaymentMadeDuringAnOutageOpensOnReconnect(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	g.enter("AB123")
	g.awaitSynced()
	g.cut()
	g.drive("out", "AB123", "unpaid")
	s.pay("AB123")
	g.wantPulses(1, 0)

	g.mend()
	g.awaitCar("out", "AB123", "paid")
	g.wantPulses(1, 1)
}

func TestSilentCloudBehindALiveBrokerCountsAsOffline(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: releaseOffline})
	g := s.startGate("north")
	g.enter("AB123")
	g.awaitSynced()

	undo := s.silence(g)
	g.drive("out", "AB123", "released")
	must(t, same("online", g.status().Online, false))
	must(t, contains("the alarm", g.awaitAlarms("offline"), "the cloud does not answer"))

	undo()
	g.awaitSynced()
	g.awaitAlarms()
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "offline", Due: fee}}, g)
}
