package fleet_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestOnlyABookingForTheComingHourGoesAheadOfTheFeed(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		hurried := make(chan plate.Plate, 9)
		s.play(func(m wire.Message) {
			if m.Urgent != nil {
				hurried <- must(fact.Decode(m.Urgent.Records[0])).Personal.Plate
				s.say(north, wire.Message{Stored: &wire.Stored{Serial: m.Urgent.Serial}})
			}
		})
		s.say(north, wire.Message{Have: &wire.Have{}})
		shop, layout := sales.New(sales.Options{Ledger: s.ledger}), bays.Layout{Rows: []bays.Row{{Label: "A", Cells: []bays.Cell{{Kind: bays.Standard}}}}}
		must(shop.PutZone(t.Context(), bays.Zone{Lot: "central", ID: "roof", Layout: layout}))
		// A car may come half an hour early.
		for _, minutes := range []int{91, 90} {
			start := time.Now().Add(time.Duration(minutes) * time.Minute)
			slot := must(shop.Schedule(t.Context(), "central", "roof", bays.Terms{Start: start, End: start.Add(time.Minute), Prices: bays.Prices{bays.Standard: 0}}))
			booking := must(shop.Hold(t.Context(), sales.Request{Slot: slot.ID, Picks: []bays.Pick{{Bay: "A1", Plate: fmt.Sprintf("IN%d", minutes)}}}))
			must(shop.CancelBooking(t.Context(), booking.ID))
		}
		synctest.Wait()
		want(t, "urgent messages", len(hurried), 1)
		want(t, "the car", <-hurried, "IN90")
	})
}
