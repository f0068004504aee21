package test

import (
	"net/http"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

// nextMessage skips those that are not wanted.
func nextMessage(t *testing.T, messages <-chan mqtt.Message, wanted func(wire.Message) bool) (wire.Message, []byte) {
	t.Helper()
	for timeout := time.After(patience); ; {
		select {
		case received := <-messages:
			if m, err := wire.Decode(received.Payload()); err == nil && wanted(m) {
				return m, received.Payload()
			}
		case <-timeout:
			t.Fatal("the message was not sent")
		}
	}
}

func TestTwoGatesOfALotSeeEachOthersStays(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	north, south := s.startGate("north"), s.startGate("south")
	north.enter("FROMNORTH")
	south.enter("FROMSOUTH")
	s.awaitAgreement([]visit{{Plate: "FROMNORTH", Due: fee}, {Plate: "FROMSOUTH", Due: fee}}, north, south)

	south.drive("out", "FROMNORTH", "unpaid")
	s.pay("FROMNORTH")
	south.awaitCar("out", "FROMNORTH", "paid")
	// Cash taken at one booth frees the car that waits at the other.
	north.drive("out", "FROMSOUTH", "unpaid")
	south.takeCash("FROMSOUTH", fee).want(http.StatusOK)
	north.awaitCar("out", "FROMSOUTH", "paid")

	s.awaitAgreement([]visit{{Plate: "FROMNORTH", Exit: "paid", Paid: fee}, {Plate: "FROMSOUTH", Exit: "paid", Paid: fee}}, north, south)
	north.wantPulses(1, 1)
	south.wantPulses(1, 1)
}

func TestLotsSeeNothingOfEachOther(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	central := s.startGate("north")
	central.enter("CENTRAL1")
	central.awaitSynced()

	s.putLot(rig.Lot{ID: "airport"})
	airport := s.startGate("terminal")
	airport.enter("AIRPORT1")
	s.pay("AIRPORT1")
	s.awaitAgreement([]visit{{Plate: "AIRPORT1", Paid: fee}}, airport)
	airport.drive("out", "CENTRAL1", "no_entry")
}

func TestExitWithNoEntryIsJoinedToItsEntryFromAnotherGate(t *testing.T) {
	t.Parallel()
	for name, order := range map[string][]int{"entry heard first": {0, 1}, "exit heard first": {1, 0}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startSite(t, rig.Lot{Keys: releaseOffline})
			north, south := s.startGate("north"), s.startGate("south")
			north.cut()
			south.cut()
			north.enter("AB123")
			south.drive("out", "AB123", "released")
			awaitVisits(t, south, visit{Plate: "AB123", Exit: "offline", NoEntry: true})

			for _, i := range order {
				[]*gate{north, south}[i].mend()
			}
			s.awaitAgreement([]visit{{Plate: "AB123", Exit: "offline", Due: fee}}, north, south)
			eventually(t, func() error {
				return same("cars inside", []int{north.status().Inside, south.status().Inside}, []int{0, 0})
			})
			north.wantPulses(1, 0)
			south.wantPulses(0, 1)
		})
	}
}

func TestCloudRestoredFromAnOlderCopyIsRefilledByItsGate(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("BEFORE1")
	g.awaitSynced()
	must(t, s.Stop())
	restore := s.backUp()
	s.start()

	g.enter("CASH1", "PHONE1")
	s.pay("BEFORE1")
	s.pay("PHONE1")
	g.takeCash("CASH1", fee).want(http.StatusOK)
	g.drive("out", "PHONE1", "paid")
	visits := []visit{{Plate: "BEFORE1", Paid: fee}, {Plate: "CASH1", Paid: fee}, {Plate: "PHONE1", Exit: "paid", Paid: fee}}
	s.awaitAgreement(visits, g)

	g.cut()
	must(t, s.Stop())
	restore()
	s.start()
	awaitVisits(t, s, visit{Plate: "BEFORE1", Due: fee})
	g.mend()
	s.awaitAgreement(visits, g)

	// The feeds still run both ways.
	g.enter("THEN1")
	s.pay("THEN1")
	s.awaitAgreement(append(visits, visit{Plate: "THEN1", Paid: fee}), g)
	g.wantPulses(4, 1)
}

func TestGateWithAnEmptiedStoreIsRefilled(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("OLDPRICE", "PAID1")
	s.pay("PAID1")
	g.awaitSynced()
	s.putLot(rig.Lot{Version: 2, Price: "8.00"})

	g.Kill()
	g.emptyStore()
	g.start()
	g.awaitVersion(2)
	s.awaitAgreement([]visit{{Plate: "OLDPRICE", Due: fee}, {Plate: "PAID1", Paid: fee}}, g)

	g.enter("NEWPRICE")
	g.drive("out", "PAID1", "paid")
	s.awaitAgreement([]visit{{Plate: "NEWPRICE", Due: 800}, {Plate: "OLDPRICE", Due: fee}, {Plate: "PAID1", Exit: "paid", Paid: fee}}, g)
	g.wantPulses(3, 1)
}

func TestAPaidFlagBringsItsStayToAGateThatIsBehind(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	s.startGate("north").enter("AHEAD1")
	order := s.order("AHEAD1")

	// This gate says that it is there, and never takes a batch.
	s.register("behind")
	down := subscribe(t, dial(t, s.brokerURL()), gateTopic("behind", "down"))
	publish(t, s.brokerURL(), gateTopic("behind", "up"), false, []byte(`{"have":{"position":{"n":0}}}`))
	nextMessage(t, down, func(m wire.Message) bool { return m.Facts != nil })
	s.notify(order.Paid())

	paid, _ := nextMessage(t, down, func(m wire.Message) bool { return m.Urgent != nil })
	var facts []fact.Fact
	for _, record := range paid.Urgent.Records {
		f, err := fact.Decode(record)
		must(t, err)
		facts = append(facts, f)
	}
	judged, _ := verdict.AtExit(new(stay.Fold(order.Stay, facts)), time.Now())
	must(t, same("the verdict from the flag alone", judged, verdict.Paid))
}
