package baypage

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/web"
)

// maxListed is how many slots are offered, the soonest first.
const maxListed = 100

type slotsView struct {
	Mine, Slots []entry
}

// entry is a slot or a booking in a list.
type entry struct {
	heading
	Path, Lead, Detail string
}

func (v *visit) listSlots() error {
	open, err := v.sales.OnSale(v.Ctx, v.Lot.ID, maxListed)
	if err != nil {
		return err
	}
	if v.WantsJSON() {
		list := make([]slotJSON, len(open))
		for i, m := range open {
			list[i] = slotAsJSON(m)
		}
		web.JSON(v.W, struct {
			Slots []slotJSON `json:"slots"`
		}{list})
		return nil
	}
	var view slotsView
	for _, m := range open {
		e := entry{heading: v.slotHeading(m.Slot), Path: v.slotPath(m.Slot.ID), Lead: v.leadPrice(m)}
		switch {
		case m.Free > 0:
			e.Detail = v.Say("bays_left", "Count", strconv.Itoa(m.Free))
		case m.Held > 0:
			e.Detail = v.Say("all_held")
		default:
			e.Detail = v.Say("sold_out")
		}
		view.Slots = append(view.Slots, e)
	}
	mine, err := v.myBookings()
	if err != nil {
		return err
	}
	for _, b := range mine {
		view.Mine = append(view.Mine, entry{v.bookingHeading(b), v.bookingPath(b.ID), v.list(b.Names()), v.Say("state_" + phone.Message(b.State))})
	}
	return phone.Render(v.Visit, http.StatusOK, "slots", view)
}

// leadPrice is that of the cheapest bay that can be had, or empty if none can.
func (v *visit) leadPrice(m *bays.Map) string {
	var prices []money.Amount
	for r, row := range m.Slot.Layout.Rows {
		for c, cell := range row.Cells {
			if bays.Status(m.Rows[r][c]) == bays.BayFree && !slices.Contains(prices, m.Slot.Prices[cell.Kind]) {
				prices = append(prices, m.Slot.Prices[cell.Kind])
			}
		}
	}
	switch len(prices) {
	case 0:
		return ""
	case 1:
		return v.price(prices[0], m.Slot.Currency)
	}
	return v.Say("from_price", "Amount", m.Slot.Currency.Format(slices.Min(prices)))
}
