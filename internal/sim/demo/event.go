package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// eventKeys makes the event's bookings good at once, while its sales stay open for hours.
const eventKeys = `bays.early_entry = "4h"`

// soldAhead are the bays that are sold as the demo starts.
var soldAhead = []string{"A4", "B2", "B3", "A1", "C6", "B7"}

// EventSummary is how the demo's event went.
type EventSummary struct {
	// Map is the address of the drivers' page.
	Map  string `json:"map"`
	Sold int    `json:"sold"`
	// Arrived counts the stays that both stores hold as booked.
	Arrived int `json:"arrived"`
}

// sellEvent puts an event on sale, has some of its bays bought, and waits for the gate to hear of them.
func (d *demo) sellEvent(ctx context.Context) (err error) {
	start := time.Now().Truncate(time.Hour).Add(4 * time.Hour)
	d.event, err = d.cloud.PutOnSale(ctx, rig.Event{
		Lot: lotID, Name: "Cup final", Zone: "Stadium side", Plan: []string{"aass ssss", "ssss ssss", "ccss ssll"},
		Start: start, End: start.Add(4 * time.Hour), Price: 3000,
	})
	if err != nil {
		return err
	}
	for _, bay := range soldAhead {
		coming := car{Plate: anyPlate(), Bay: bay}
		if _, err := d.event.Buy(ctx, bay, string(coming.Plate)); err != nil {
			return err
		}
		d.park.booked = append(d.park.booked, coming)
	}
	return rig.Await(ctx, settleWithin, func() error {
		status, err := d.gate.Status(ctx)
		if err == nil && status.Booked < len(soldAhead) {
			err = fmt.Errorf("the gate keeps %d of %d booked bays", status.Booked, len(soldAhead))
		}
		return err
	})
}

var errAllCame = errors.New("every booked car has come; book a bay on the event's map, and send that plate in")

// enterBooked sends the next booked car to the entry.
func (p *park) enterBooked(m mishap) (err error) {
	p.change(func() {
		if len(p.booked) == 0 {
			err = errAllCame
		} else if err = p.send(p.booked[0], m); err == nil {
			p.booked = p.booked[1:]
		}
	})
	return err
}
