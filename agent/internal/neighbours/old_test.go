package neighbours_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestAGateThatWasAwayIsSentNoOldStayButHasItsOwnRepaired(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, south := l.gate("north").start(), l.gate("south", "north").start()
		begun, then := gatetest.NewVisit("BEGUN1"), time.Now().AddDate(0, 0, -40)
		north.Journal.Keep(begun.Entered(then))
		pass(time.Second)
		south.stop()
		missed := gatetest.NewVisit("MISSED2")
		north.Journal.Keep(begun.Exited(then), missed.Entered(then), missed.Exited(then))
		north.Age(t, retention.History)

		south.start()
		pass(10 * time.Second)
		want(t, "the stay that it had a part of", south.stay(begun).State(), stay.Left)
		want(t, "the one that it missed", south.knows(missed), false)
	})
}

func TestAnOldStayThatTheCloudLacksGoesThereThroughANeighbour(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, car := l.gate("north").withCloud(false).start(), gatetest.NewVisit("AB123")
		north.enter(car)
		exit := north.write(car, car.Exited(time.Now()).Body)
		north.Age(t, retention.History)
		south := l.gate("south", "north").withCloud(true).start()
		pass(10 * time.Second)
		want(t, "the exit in the cloud", south.cloud.facts[exit.ID.String()].ID, exit.ID)
	})
}
