package uplink_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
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

func TestACloudThatHasLostAllIsSentOldStaysAndItsOwnFacts(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		car := gatetest.NewVisit("A1")
		paid := car.Paid(time.Now(), 500)
		paid.Gate = ""
		paid = gatetest.Must(fact.New(paid.Header, paid.Body, paid.Personal))
		b.Journal.Keep(car.Entered(time.Now()), car.Exited(time.Now()))
		b.say(wire.Message{Facts: &wire.Facts{To: wire.Position{N: 1}, Records: []wire.Record{paid.Record()}}})
		b.say(wire.Message{Have: &wire.Have{Position: b.Store.Tally().Head}})
		b.Age(t, retention.History)
		if sent := b.say(wire.Message{Have: &wire.Have{}})[0].Facts.Records; len(sent) != 4 {
			t.Errorf("it was sent %s", sent)
		}
	})
}

// copyAfterPowerCut opens what is on the disk now.
func (b *broker) copyAfterPowerCut() *store.Store {
	snapshot, dir := gatetest.Must(b.Store.Snapshot()), b.t.TempDir()
	defer snapshot.Close()
	gatetest.Check(b.t, os.WriteFile(filepath.Join(dir, store.FileName), gatetest.Must(io.ReadAll(snapshot)), 0o600))
	return gatetest.Start(b.t, dir).Store
}

func TestAPositionIsCommittedWithTheFactsThatItCovers(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		batch := func(from, to uint64) wire.Message {
			entry := gatetest.NewVisit("A1").Entered(time.Now())
			return wire.Message{Facts: &wire.Facts{Answers: wire.Position{N: from}, To: wire.Position{N: to}, Records: []wire.Record{entry.Record()}}}
		}
		b.say(batch(0, 1))
		b.Spoil(func() error { return syscall.ENOSPC })
		b.say(batch(1, 2))
		if saved := b.copyAfterPowerCut().Tally(); saved.Cloud.N != 1 || saved.Inside != 1 || b.Store.Tally().Cloud.N != 1 {
			t.Errorf("the disk has %+v, and the gate is at %v", saved, b.Store.Tally().Cloud)
		}
	})
}

func TestACloudThatGoesBackIsRememberedThroughAPowerCut(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		car := gatetest.NewVisit("A1")
		b.Journal.Keep(car.Entered(time.Now()), car.Exited(time.Now()))
		holdsAll := wire.Message{Have: &wire.Have{Position: b.Store.Tally().Head}}
		spent := func() int {
			return len(gatetest.Must(b.copyAfterPowerCut().SearchHistory(store.Trimming{Terms: store.Terms{Covered: true}})).Spent)
		}
		b.say(holdsAll)
		b.Age(t, retention.History)
		before := spent()
		b.say(wire.Message{Have: &wire.Have{}})
		b.say(holdsAll)
		if after := spent(); before != 1 || after != 0 {
			t.Errorf("%d stays may go before the cloud is restored and refilled, and %d after", before, after)
		}
	})
}
