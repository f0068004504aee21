package neighbours_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

func (g *gate) standing() string {
	status := g.Status()
	return fmt.Sprintf("online %v via %q unsent %d", status.Online, status.Via, status.Unsent)
}

func TestAGateWithAnUplinkCarriesTheOthersBothWays(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north := l.gate("north").withCloud(true).start()
		l.gate("south", "north").withCloud(false).start()
		east := l.gate("east", "south").withCloud(false).start()
		car := east.enter(gatetest.NewVisit("AB123"))
		pass(7 * time.Second)
		want(t, "two gates from the uplink", east.standing(), `online true via "south" unsent 0`)
		want(t, "the alarm says so", strings.Contains(east.Status().Alarms[0].Text, "only through another gate"), true)

		waiting := east.write(car, fact.Waiting{Lane: "out"})
		want(t, "in the cloud, and ahead of the feed", north.cloud.facts[waiting.ID.String()].Gate == "east" && slices.Contains(north.cloud.urgent, fact.KindWaiting), true)
		north.cloud.say(wire.Message{Urgent: &wire.Urgent{Records: []wire.Record{car.Paid(time.Now(), 500).Record()}}})
		synctest.Wait()
		want(t, "the flag, at once", east.stay(car).Paid, 500)

		// Only the cloud's own word makes a fact sent.
		pass(time.Second)
		north.cloud.down.Store(true)
		east.enter(gatetest.NewVisit("CD456"))
		pass(time.Second)
		want(t, "as the uplink dies", east.standing(), `online true via "south" unsent 1`)
		pass(19 * time.Second)
		if offlineFor, offline := east.OfflineFor(); !offline || offlineFor < 9*time.Second || offlineFor > 15*time.Second {
			t.Fatalf("offline is %v, for %v; it should count from when the last uplink was found dead", offline, offlineFor)
		}
		east.cloud.down.Store(false)
		pass(7 * time.Second)
		want(t, "the other way round", north.standing(), `online true via "south" unsent 0`)
	})
}

func TestGatesInARingDoNotReachTheCloudThroughEachOther(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		all := []string{"north", "south", "east"}
		gates := []*gate{l.gate("north", all...).withCloud(true).start(), l.gate("south", all...).withCloud(false).start(), l.gate("east", all...).withCloud(false).start()}
		pass(7 * time.Second)
		want(t, "by the shortest way", gates[2].Status().Via, "north")
		gates[0].cloud.down.Store(true)
		pass(11 * time.Second)
		for _, g := range gates {
			want(t, g.file.ID+" is online", g.Online(), false)
		}
	})
}

func TestAWaitingCarGetsItsFlagFromAGateThatIsFarAhead(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, south := l.gate("north").start(), l.gate("south", "north").start()
		car := north.enter(gatetest.NewVisit("AB123"))
		// A batch that cannot be stored holds up the feed behind it.
		south.Spoil(func() error { return syscall.EIO })
		north.enter(gatetest.NewVisit("CD456"))
		gatetest.Check(t, north.Journal.Write(store.Batch{Facts: []fact.Fact{car.Paid(time.Now(), 500)}}))
		synctest.Wait()
		want(t, "before it asks", south.stay(car).Paid, 0)
		south.Hasten([]fact.Fact{car.Fact(time.Now(), fact.Waiting{Lane: "out"})})
		synctest.Wait()
		want(t, "after", south.stay(car).Paid, 500)
		south.Spoil(nil)
	})
}

func TestJoiningIsLeftToACloudThatCanBeReached(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, south := l.gate("north").start(), l.gate("south", "north").withCloud(true).start()
		car := north.enter(gatetest.NewVisit("AB123"))
		pass(time.Second)
		south.write(gatetest.NewVisit("AB123"), fact.Exited{Lane: "out", Reason: fact.ReasonOffline, NoEntry: true})
		pass(20 * time.Second)
		want(t, "while the cloud could", north.stay(car).State(), stay.Inside)
		south.cloud.down.Store(true)
		pass(12 * time.Second)
		want(t, "once it cannot", north.stay(car).State(), stay.Left)
	})
}

func TestAnErasureReachesAGateThroughItsNeighbourAndThePlateStaysGone(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, south := l.gate("north").withCloud(true).start(), l.gate("south", "north").start()
		south.cable.out.Store(true)
		car := south.enter(gatetest.NewVisit("AB123"))
		erased := gatetest.Visit{}.Fact(time.Now(), fact.Erased{Erasure: car.ID, Stays: []uuid.UUID{car.ID}})
		north.cloud.say(wire.Message{Urgent: &wire.Urgent{Records: []wire.Record{erased.Record()}}})
		pass(6 * time.Second)
		south.cable.out.Store(false)
		pass(3 * time.Second)
		for _, g := range []*gate{north, south} {
			want(t, "the stay is there with no plate", g.knows(car) && g.stay(car).Plate == "", true)
		}
	})
}

func TestABookingReachesAGateThroughItsNeighboursAndALateOneGoesAheadOfTheFeed(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north := l.gate("north").withCloud(true).start()
		south := l.gate("south", "north").withCloud(false).start()
		east := l.gate("east", "south").withCloud(false).start()
		pass(7 * time.Second)
		south.Spoil(func() error { return syscall.EIO })
		now := time.Now()
		for p, start := range map[plate.Plate]time.Time{"TODAY1": now.Add(10 * time.Minute), "FRIDAY1": now.Add(72 * time.Hour)} {
			booked := gatetest.Booked(now, gatetest.Bay(p, start, start.Add(time.Hour)))
			north.cloud.say(wire.Message{Urgent: &wire.Urgent{Records: []wire.Record{booked.Record()}}})
		}
		synctest.Wait()
		known := func() string {
			return fmt.Sprint(len(east.Journal.Bays("TODAY1", now)), len(east.Journal.Bays("FRIDAY1", now)))
		}
		want(t, "while the feed is held up", known(), "1 0")
		south.Spoil(nil)
		pass(time.Minute)
		want(t, "afterwards", known(), "1 1")
	})
}
