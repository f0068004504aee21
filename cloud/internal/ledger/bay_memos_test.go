package ledger_test

import (
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
)

func TestHoldsAndPaymentsOfOneRoundSeeEachOther(t *testing.T) {
	b := newBooks(t)
	got(b.PutZone(t.Context(), bays.Zone{Lot: "central", ID: "east", Name: "East", Layout: bays.Grid(1, 6)}))(t)
	terms := bays.Terms{Name: "Final", Start: b.now.Add(10 * time.Hour), End: b.now.Add(14 * time.Hour), Prices: bays.Prices{bays.Standard: 1000}}
	slot := got(b.Schedule(t.Context(), "central", "east", terms))(t)
	hold := func(client, bay string) ledger.Step {
		booking := got(slot.Book(ids.New(), []bays.Pick{{Bay: bay, Plate: "CAR" + bay}}, bays.LimitsOf(b.central.Bays), b.now))(t)
		return ledger.Step{Hold: &bays.Hold{Booking: booking, Client: client, Most: 1, Revision: slot.Revision}}
	}
	pay := func(held ledger.Step) ledger.Step {
		h := held.Hold
		return ledger.Step{Notice: orders.Notice{ID: "pay-" + h.Order, Order: h.Order, Amount: h.Amount, Currency: h.Currency}}
	}
	inTime, tooLate := hold("", "A1"), hold("", "A2")
	want(t, "the first holds", got(b.InOneRound(t.Context(), inTime, tooLate))(t), []string{"", ""})
	b.pass(time.Hour)

	anns := hold("ann", "A3")
	var steps []ledger.Step
	var wanted []string
	expect := func(step ledger.Step, outcome string) { steps, wanted = append(steps, step), append(wanted, outcome) }
	expect(pay(inTime), "")
	expect(hold("", "A1"), string(bays.Taken))
	expect(hold("", "A2"), "")
	expect(pay(tooLate), string(orders.BaysGone))
	expect(hold("", "A2"), string(bays.Taken))
	expect(anns, "")
	expect(hold("bob", "A3"), string(bays.Taken))
	expect(hold("ann", "A4"), string(bays.TooManyHolds))
	expect(anns, "")
	expect(pay(anns), "")
	expect(pay(anns), "")
	expect(hold("bob", "A3"), string(bays.Taken))
	expect(hold("ann", "A4"), "")
	want(t, "the outcomes", got(b.InOneRound(t.Context(), steps...))(t), wanted)
	want(t, "the bays sold", slices.Sorted(slices.Values(got(b.Sold(t.Context(), slot))(t))), []string{"A1", "A3"})
	want(t, "the bays held", slices.Sorted(slices.Values(got(b.Holds().Held(t.Context(), slot.ID))(t))), []string{"A2", "A4"})
}
