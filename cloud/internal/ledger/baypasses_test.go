package ledger_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
)

const wholeDay = 24 * time.Hour

// twoHourBay is a bay for two hours that start some time from now.
func (b *books) twoHourBay(p plate.Plate, in time.Duration) pass.Bay {
	return pass.Bay{Plate: p, BayTerms: pass.BayTerms{Zone: "Arena", Name: "B7", Span: pass.Span{From: b.now.Add(in), Until: b.now.Add(in + 2*time.Hour)}}}
}

func (b *books) setBays(booking uuid.UUID, wanted ...pass.Bay) uuid.UUID {
	must(b.t, b.SetBayPasses(b.t.Context(), "central", booking, wanted...))
	return booking
}

func (b *books) owes(stay uuid.UUID) money.Amount { return b.stay(stay).Due(b.now) }

func TestTheCloudChargesOnlyAnOverstay(t *testing.T) {
	b := newBooks(t)
	b.setBays(ids.New(), b.twoHourBay("AB123", 30*time.Minute))
	booked, stranger := b.park("AB123"), b.park("CD456")
	b.pass(2 * time.Hour)
	want(t, "owed within the slot", []money.Amount{b.owes(booked), b.owes(stranger)}, []money.Amount{0, 1500})
	b.pass(time.Hour)
	want(t, "an order for the overstay", b.order(booked).Amount, 500)
}

func TestABayThatGoesToAnotherCarIsWithdrawnFromTheFirst(t *testing.T) {
	b := newBooks(t)
	bay := b.twoHourBay("AB123", 0)
	booking := b.setBays(b.setBays(ids.New(), bay), bay)
	want(t, "facts after asking twice", b.seeding(), []string{"tariff ", "booked AB123"})
	bay.Plate = "CD456"
	b.setBays(booking, bay)
	first, second := b.park("AB123"), b.park("CD456")
	b.pass(70 * time.Minute)
	want(t, "owed", []money.Amount{b.owes(first), b.owes(second)}, []money.Amount{1000, 0})
	b.setBays(booking)
	b.pass(10 * time.Minute)
	want(t, "owed since it was cancelled", b.owes(second), 500)
}

func TestADebtIsLoweredForABookingThatAnOfflineGateHadNotHeardOf(t *testing.T) {
	for name, bookingFirst := range map[string]bool{"booking first": true, "exit first": false} {
		t.Run(name, func(t *testing.T) {
			b := newBooks(t)
			bay, entry := b.twoHourBay("AB123", 0), b.entry("AB123")
			b.pass(150 * time.Minute)
			steps := []func(){
				func() {
					b.deliver(entry, b.fact(entry.Stay, "AB123", fact.Exited{Reason: fact.ReasonOffline, Charged: 1500}))
				},
				func() { b.setBays(ids.New(), bay) },
			}
			if bookingFirst {
				slices.Reverse(steps)
			}
			steps[0]()
			steps[1]()
			want(t, "the debt", b.owes(entry.Stay), 500)
		})
	}
}

func TestOnlyTheCloudCanBookABay(t *testing.T) {
	b := newBooks(t)
	forged := b.twoHourBay("AB123", 0)
	forged.Booking = ids.New()
	b.deliver(b.fact(uuid.Nil, "AB123", fact.Booked{BayTerms: forged.BayTerms}))
	want(t, "passes, and records set aside", []int{b.count("bay_passes"), b.count("set_aside")}, []int{0, 1})
}

func TestAnErasureKeepsABayPassThatIsStillToBeUsed(t *testing.T) {
	b := newBooks(t)
	b.setBays(ids.New(), b.twoHourBay(forgotten, 0))
	b.pass(wholeDay)
	ahead := b.setBays(ids.New(), b.twoHourBay(forgotten, wholeDay))
	want(t, "kept", b.erase().Kept, []privacy.KeptRecord{{Reason: privacy.Booked}})
	want(t, "plates of passes", b.cells(`SELECT plate FROM bay_passes ORDER BY n`), []string{"", forgotten})
	b.setBays(ahead)
	want(t, "kept once it is cancelled", b.erase().Kept, nil)
	b.wantGone(forgotten)
}

func TestABayPassAgesFromTheEndOfItsSlot(t *testing.T) {
	b := newBooks(t)
	got(b.DB().Exec(`UPDATE lots SET file = $1`, b.lotFile("central", 2, "retention.plate_days = 40\nstale_after = '2400h'\n"+hourly).Text))(t)
	b.setBays(ids.New(), b.twoHourBay("AHEAD1", 50*wholeDay))
	b.setBays(ids.New(), b.twoHourBay(forgotten, 0))
	b.setBays(ids.New(), b.twoHourBay("INSIDE1", 0))
	b.park("INSIDE1")
	run := func(d time.Duration) []string {
		b.pass(d)
		must(t, b.Age(t.Context(), d))
		must(t, b.Expire(t.Context()))
		return b.cells(`SELECT plate FROM bay_passes ORDER BY n`)
	}
	run(0)
	run(retention.History)
	want(t, "a new gate's facts", b.seeding(), []string{"tariff ", "booked AHEAD1", "booked " + forgotten, "booked INSIDE1", "entered INSIDE1"})
	want(t, "plates after 40 days", run(10*wholeDay), []string{"AHEAD1", forgotten, "INSIDE1"})
	want(t, "a new gate's facts by then", b.seeding(), []string{"tariff ", "booked AHEAD1", "booked INSIDE1", "entered INSIDE1"})
	want(t, "plates 40 days after the slot", run(2*time.Hour), []string{"AHEAD1", "", "INSIDE1"})
	must(t, b.Scrub(t.Context()))
	b.wantGone(forgotten)
	want(t, "plates 40 days after the later one", run(50*wholeDay), []string{"", "", "INSIDE1"})
}
