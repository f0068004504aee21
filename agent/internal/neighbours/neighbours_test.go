package neighbours_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/lotauthority"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestGatesAgreeWhoeverDials(t *testing.T) {
	for name, dials := range map[string][3][]string{
		"a chain":          {{"south"}, nil, {"south"}},
		"one list for all": {{"north", "south", "east"}, {"north", "south", "east"}, {"north", "south", "east", "east"}},
		"the hub dials":    {nil, {"north", "east"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inLot(t, func(t *testing.T, l *lot) {
				north, south, east := l.gate("north", dials[0]...).start(), l.gate("south", dials[1]...).start(), l.gate("east", dials[2]...).start()
				pass(time.Second)
				// No time passes from here, so nothing waits for a timer.
				car := north.enter(gatetest.NewVisit("AB123"))
				south.write(car, car.Paid(time.Now(), 500).Body)
				want(t, "paid at the third gate", east.stay(car).Paid, 500)
				east.write(car, car.Exited(time.Now()).Body)
				want(t, "the stay at the first", north.stay(car).State(), stay.Left)
				pass(time.Minute)
				want(t, "the middle gate's neighbours", south.connected(), "east north")
				for _, g := range []*gate{north, south, east} {
					want(t, "alarms", g.troubles(), "")
					want(t, "facts", g.Store.Tally().Head.N, north.Store.Tally().Head.N)
					want(t, "unsent to a neighbour", g.Status().Neighbours[0].Unsent, 0)
				}
			})
		})
	}
}

func TestAPulledCableIsNoticedAndTheGatesCatchUp(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, south := l.gate("north", "east").start(), l.gate("south", "north").start()
		south.cable.out.Store(true)
		car := south.enter(gatetest.NewVisit("AB123"))
		want(t, "at first", north.connected(), "south")
		pass(6 * time.Second)
		want(t, "once it is silent", north.connected()+south.connected()+north.troubles(), "")
		pass(10 * time.Second)
		want(t, "alarms", north.troubles()+"; "+south.troubles(), "east:7946 south; north")
		want(t, "the status", south.Status().Neighbours[0], wire.NeighbourStatus{Gate: "north", Address: "north:7946", Unsent: 1})
		south.cable.out.Store(false)
		pass(3 * time.Second)
		want(t, "caught up", north.knows(car), true)
		want(t, "alarms", north.troubles()+south.troubles(), "east:7946")
	})
}

func TestAnAddressThatOnlyAFirewallBlocksRaisesNoAlarm(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north := l.gate("north").start()
		pass(11 * time.Second)
		want(t, "with nobody there", north.troubles(), "lan/alone")
		north.stop()
		north.file.LAN.Neighbours = []string{"south.example:7946"}
		north.start()
		l.gate("south", "north").start()
		pass(time.Minute)
		want(t, "alarms", north.troubles(), "")
	})
}

func TestARestartSendsNothingAgainAndAnEmptiedGateIsRefilled(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north := l.gate("north").start()
		var batch store.Batch
		for i := range 500 {
			batch.Facts = append(batch.Facts, gatetest.NewVisit(plate.Plate(fmt.Sprint("CAR", i))).Entered(time.Now()))
		}
		gatetest.Check(t, north.Journal.Write(batch))
		south := l.gate("south", "north").start()
		own := south.enter(gatetest.NewVisit("OWN1"))
		want(t, "cars", south.Store.Tally().Inside, 501)

		south.stop()
		synctest.Wait()
		before := north.cable.written.Load() + south.cable.written.Load()
		south.start()
		pass(time.Second)
		if sent := north.cable.written.Load() + south.cable.written.Load() - before; south.connected() != "north" || sent > 10_000 {
			t.Fatalf("meeting again took %d bytes", sent)
		}

		south.stop()
		south.file.DataDir = t.TempDir()
		later := south.start().enter(gatetest.NewVisit("OWN2"))
		want(t, "both refilled", south.knows(own) && north.knows(later) && south.Store.Tally().Inside == 502, true)
	})
}

func TestARevokedGateIsShutOutByEveryGateThatHears(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		thief := l.gate("east", "north", "south")
		stolen := filepath.Join(t.TempDir(), "east.pem")
		gatetest.Check(t, os.Rename(thief.file.LAN.IdentityFile, stolen))
		thief.file.LAN.IdentityFile = stolen
		north, south := l.gate("north").start(), l.gate("south", "north", "east").start()
		thief.start()

		// Only the lot's own authority can revoke.
		other := gatetest.Must(lotauthority.Create(t.TempDir(), "central"))
		gatetest.Check(t, other.Add("east"))
		_, signature, _ := strings.Cut(string(gatetest.Must(os.ReadFile(gatetest.Must(other.Revoke("east"))))), ":")
		list := gatetest.Must(l.authority.Revoke("east"))
		key, _, _ := strings.Cut(string(gatetest.Must(os.ReadFile(list))), ":")
		gatetest.Check(t, os.WriteFile(filepath.Join(north.file.DataDir, lotauthority.RevokedFile), []byte(key+":"+signature), 0o600))
		pass(3 * time.Second)
		want(t, "after a forged notice", thief.connected(), "north south")

		north.giveList(list)
		pass(3 * time.Second)
		want(t, "after the real one", north.connected()+" "+south.connected(), "south north")
		north.stop()
		south.stop()
		south.start()
		car := thief.enter(gatetest.NewVisit("FORGED1"))
		pass(20 * time.Second)
		want(t, "at a gate that only heard of it, and has restarted", south.knows(car) || south.connected() != "", false)

		thief.stop()
		gatetest.Check(t, l.authority.Add("east"))
		l.gate("east", "south").start()
		pass(time.Second)
		want(t, "with a new key", south.connected(), "east")
	})
}

func TestAGateWithNoUsableCertificateSaysSoUntilItHasOne(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, west := l.gate("north").start(), l.gate("west", "north").start()
		pass(time.Minute)
		want(t, "alarms", west.troubles(), "lan/identity")
		gatetest.Check(t, l.authority.Add("west"))
		pass(5 * time.Second)
		want(t, "once it is there", west.troubles()+north.connected(), "west")

		moved := l.gate("east", "north")
		moved.lotText = strings.Replace(moved.lotText, "central", "annex", 1)
		moved.start()
		pass(time.Minute)
		want(t, "with another lot's file", moved.troubles()+" "+north.connected(), "lan/identity west")
	})
}

func TestTwinsOnTheLANRaiseAnAlarmAndLoseNothing(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north := l.gate("north").start()
		first, second := l.gate("south", "north").start(), l.gate("south", "north").start()
		a, b := first.enter(gatetest.NewVisit("AB123")), second.enter(gatetest.NewVisit("CD456"))
		want(t, "each has the other's car", first.knows(b) && second.knows(a), true)
		pass(11 * time.Second)
		want(t, "alarms", north.troubles(), "south/twin")
		second.stop()
		pass(time.Second)
		want(t, "alarms", north.troubles(), "")
	})
}

func TestAPaidFlagCrossesAGateWhoseDiskHasFailed(t *testing.T) {
	inLot(t, func(t *testing.T, l *lot) {
		north, south := l.gate("north").start(), l.gate("south", "north").start()
		east := l.gate("east", "south").start()
		south.Spoil(func() error { return syscall.EIO })
		car := north.enter(gatetest.NewVisit("AB123"))
		want(t, "by the feed", east.knows(car), false)
		north.write(car, car.Paid(time.Now(), 500).Body)
		want(t, "ahead of it, with the entry", east.knows(car) && east.stay(car).Paid == 500, true)
		south.Spoil(nil)
	})
}

func TestAnExitWithNoEntryIsJoinedWhenTheGatesMeet(t *testing.T) {
	for _, hasCloud := range []bool{false, true} {
		t.Run(fmt.Sprint("with a cloud that is away: ", hasCloud), func(t *testing.T) {
			inLot(t, func(t *testing.T, l *lot) {
				north, south := l.gate("north"), l.gate("south", "north")
				if hasCloud {
					north.withCloud(false)
				}
				north.start()
				car := north.enter(gatetest.NewVisit("AB123"))
				unsure, unrelated := north.enter(gatetest.NewVisit("CD456")), north.enter(gatetest.NewVisit("AB1234"))
				north.write(car, car.Paid(time.Now(), 500).Body)
				north.cable.out.Store(true)
				south.start()
				pass(time.Second)
				orphan, watched := gatetest.NewVisit("AB123"), gatetest.NewVisit("CD456")
				left := orphan.Fact(time.Now().Add(150*time.Minute), fact.Exited{Lane: "out", Reason: fact.ReasonOffline, NoEntry: true})
				gatetest.Check(t, south.Journal.Write(store.Batch{Facts: []fact.Fact{left}}))
				leaving := south.write(watched, fact.Exited{Lane: "out", Reason: fact.ReasonStaff, NoEntry: true, Watched: true})

				north.cable.out.Store(false)
				pass(6 * time.Second)
				for _, g := range []*gate{north, south} {
					s := g.stay(car)
					want(t, "the orphan", g.stay(orphan).JoinedTo, car.ID)
					want(t, "the exit", fmt.Sprintln(s.Exit.Gate, s.Exit.At, s.Exit.Charged, s.Due(left.At)), fmt.Sprintln("south", left.At, 1500, 1000))
					want(t, "joins, by the entry's gate alone", len(gatetest.Must(g.Store.FactsOf(orphan.ID))), 2)
					want(t, "a car that may back out", g.stay(unsure).State(), stay.Inside)
				}
				south.write(watched, fact.Passed{Of: leaving.ID})
				pass(time.Second)
				want(t, "once it has passed", south.stay(unsure).Exit.Waived, 500)
				want(t, "another plate", south.stay(unrelated).State(), stay.Inside)
			})
		})
	}
}
