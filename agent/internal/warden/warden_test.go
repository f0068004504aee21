package warden

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

const forgotten = "ZK4821Q"

var morning = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)

// booth is a warden on a real store and shelf, with a clock that only the test moves.
type booth struct {
	Warden
	t         *testing.T
	dir, keys string
	now       clock.Reading
	stop      func()
}

// atBooth runs in virtual time, which keeps a slow machine from looking like a stalled disk.
func atBooth(t *testing.T, test func(*testing.T, *booth)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := &booth{t: t, dir: t.TempDir(), now: clock.Reading{Wall: morning}}
		b.start()
		t.Cleanup(func() { b.stop() })
		test(t, b)
	})
}

func (b *booth) start() {
	core := gatetest.Start(b.t, b.dir)
	b.now.Uptime = 0
	b.Warden = Warden{
		Gate: "north", Journal: core.Journal, Clock: func() clock.Reading { return b.now },
		Pictures: evidence.New(filepath.Join(b.dir, "pictures"), 1<<20, func(err error) { b.t.Error(err) }),
		Policy: func() *policy.Policy {
			return gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", b.keys))))
		},
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { b.Pictures.Run(ctx) })
	b.stop = func() {
		cancel()
		running.Wait()
		gatetest.Check(b.t, core.Stop())
	}
}

func (b *booth) restart() {
	b.stop()
	b.start()
}

func (b *booth) write(facts ...fact.Fact) {
	gatetest.Check(b.t, b.Journal.Write(store.Batch{Facts: facts}))
}

func (b *booth) photograph(v gatetest.Visit) {
	b.Pictures.Save(v.ID, evidence.Entry, []byte("\xff\xd8\xffpicture of "+v.Plate))
}

// filesHolding searches the raw bytes.
func (b *booth) filesHolding(text string) (count int) {
	gatetest.Must(b.Pictures.Stays(b.t.Context()))
	for _, path := range append(gatetest.Must(filepath.Glob(filepath.Join(b.dir, "pictures", "*"))), filepath.Join(b.dir, store.FileName)) {
		count += min(1, bytes.Count(gatetest.Must(os.ReadFile(path)), []byte(text)))
	}
	return count
}

func (b *booth) want(what string, got, want any) {
	b.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func loose(body fact.Body, who fact.Personal) fact.Fact {
	return gatetest.Must(fact.New(fact.Header{ID: ids.New(), Lot: "central", At: morning}, body, who))
}

// traces returns facts that name the plate, among many that do not, and the fact that erases them.
func (b *booth) traces() (facts []fact.Fact, erasure fact.Fact) {
	erased := fact.Erased{Erasure: ids.New()}
	for i := range 100 {
		own, other := gatetest.NewVisit(forgotten), gatetest.NewVisit(plate.Plate(fmt.Sprint("ZK4821P", i)))
		facts = append(facts, own.Entered(morning), other.Entered(morning), own.Paid(morning, 500), own.Exited(morning))
		if erased.Stays = append(erased.Stays, own.ID); i == 0 {
			b.photograph(own)
			b.photograph(other)
		}
	}
	other := gatetest.NewVisit("OTHER1")
	misread := gatetest.Must(fact.New(other.Entered(morning).Header, fact.Entered{}, fact.Personal{Plate: "OTHER1", Read: forgotten}))
	listed := []fact.Fact{
		loose(fact.Blocked{Revision: 1}, fact.Personal{Plate: forgotten}),
		loose(fact.Pass{Terms: pass.Terms{ID: ids.New(), Revision: 1, Spaces: 1}}, fact.Personal{Plates: []plate.Plate{forgotten}}),
		gatetest.Booked(morning, gatetest.Bay(forgotten, morning, morning.Add(time.Hour))),
	}
	erased.Facts, erased.Remarks = []fact.Ref{listed[0].Ref(), listed[1].Ref(), listed[2].Ref()}, []fact.Ref{misread.Ref()}
	return slices.Concat(facts, listed, []fact.Fact{misread}), loose(erased, fact.Personal{})
}

func TestAnErasureLeavesNoBytesThoughTheGateStopsHalfwayAndIsBusy(t *testing.T) {
	atBooth(t, func(t *testing.T, b *booth) {
		facts, erasure := b.traces()
		b.write(facts...)
		head := b.Journal.Store.Tally().Head
		b.write(erasure)
		b.restart()
		b.want("files with the plate before the wipe", b.filesHolding(forgotten), 2)

		var traffic sync.WaitGroup
		traffic.Go(func() {
			for i := range 20 {
				if !b.Journal.Keep(gatetest.NewVisit(plate.Plate(fmt.Sprint("NEW", i))).Entered(morning)) || b.Journal.Latest("OTHER1") == nil {
					t.Error("a car was not recorded, or not found")
				}
			}
		})
		err := b.wipe(t.Context())
		traffic.Wait()
		gatetest.Check(t, err)
		b.write(facts...)
		b.restart()
		stored := b.Journal.Store
		b.want("files with the plate, and with another", []int{b.filesHolding(forgotten), b.filesHolding("ZK4821P0")}, []int{0, 2})
		b.want("the old head is in the feed", gatetest.Must(stored.Holds(head)), true)
		records, _, err := stored.After(wire.Position{}, 1<<24)
		gatetest.Check(t, err)
		answered := slices.ContainsFunc(records, func(r wire.Record) bool { return gatetest.Must(fact.Decode(r)).Body == fact.Wiped{Of: erasure.ID} })
		b.want("the cloud is told", answered, true)
		b.want("facts, cars inside, paid and erasures left",
			[]int{len(records), stored.Tally().Inside, int(gatetest.Must(stored.Stay(facts[0].Stay)).Paid), len(gatetest.Must(stored.Unwiped(9)))}, []int{len(facts) + 22, 121, 500, 0})
	})
}

func TestFactsThatFollowTheirErasureAreNeverStoredWithThePlate(t *testing.T) {
	atBooth(t, func(t *testing.T, b *booth) {
		facts, erasure := b.traces()
		b.write(erasure)
		gatetest.Check(t, b.wipe(t.Context()))
		b.write(facts...)
		b.want("files with the plate", b.filesHolding(forgotten), 0)
		b.want("the other car is found", b.Journal.Latest("OTHER1") != nil, true)
	})
}

func TestALoneGateLetsGoByRunningTimeAlone(t *testing.T) {
	atBooth(t, func(t *testing.T, b *booth) {
		left, inside, owing := gatetest.NewVisit(forgotten), gatetest.NewVisit("INSIDE1"), gatetest.NewVisit("OWING1")
		for _, v := range []gatetest.Visit{gatetest.NewVisit("STRAY1"), left, inside, owing} {
			b.photograph(v)
		}
		b.write(left.Entered(morning), inside.Entered(morning), owing.Entered(morning), left.Exited(morning), loose(fact.Refused{}, fact.Personal{Plate: forgotten}),
			owing.Fact(morning, fact.Exited{Reason: fact.ReasonOffline, Charged: 500}))
		days := func(n int, pictures int, plates string) {
			t.Helper()
			b.now.Uptime += time.Duration(n) * 24 * time.Hour
			gatetest.Check(t, b.age(t.Context()))
			var held []plate.Plate
			for _, id := range []uuid.UUID{left.ID, inside.ID, owing.ID} {
				held = append(held, gatetest.Must(b.Journal.Stay(id)).Plate)
			}
			b.want("pictures and plates", []any{len(gatetest.Must(b.Pictures.Stays(t.Context()))), fmt.Sprint(held)}, []any{pictures, plates})
		}
		const all = "[ZK4821Q INSIDE1 OWING1]"
		days(0, 4, all)
		days(6, 4, all)
		b.keys = "retention = { plate_days = 10, picture_days = 7 }"
		b.now.Wall, b.now.Trusted = morning.AddDate(5, 0, 0), true
		b.restart()
		days(0, 4, all)
		days(1, 1, all)
		days(3, 1, "[ INSIDE1 OWING1]")
		b.want("files with the plate", b.filesHolding(forgotten), 0)
		days(14, 0, "[  OWING1]")
		b.want("cars inside", b.Journal.Store.Tally().Inside, 1)
	})
}

func TestABookingKeepsItsPlateForThePeriodAfterItsSlot(t *testing.T) {
	atBooth(t, func(t *testing.T, b *booth) {
		b.keys = "retention.plate_days = 10"
		slot := morning.AddDate(0, 0, 20)
		b.write(gatetest.Booked(morning, gatetest.Bay(forgotten, slot, slot.Add(time.Hour))))
		for _, step := range []struct{ day, files int }{{0, 1}, {19, 1}, {30, 1}, {31, 0}} {
			b.now.Uptime = time.Duration(step.day) * 24 * time.Hour
			gatetest.Check(t, b.age(t.Context()))
			b.want(fmt.Sprint("files with the plate, and its bookings, on day ", step.day),
				[]int{b.filesHolding(forgotten), len(b.Journal.Bays(forgotten, morning))}, []int{step.files, step.files})
		}
	})
}
