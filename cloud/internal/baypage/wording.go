package baypage

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// heading says which slot a page is about.
type heading struct{ Title, Zone, When string }

func (v *visit) heading(name, zone string, start, end time.Time) heading {
	until := v.DateAndTime(end)
	if v.Date(end) == v.Date(start) {
		until = end.In(v.Lot.Zone).Format("15:04")
	}
	h := heading{Title: cmp.Or(name, zone), When: v.DateAndTime(start) + " – " + until}
	if name != "" {
		h.Zone = zone
	}
	return h
}

func (v *visit) slotHeading(s bays.Slot) heading {
	return v.heading(s.Name, s.ZoneName, s.Start, s.End)
}

func (v *visit) bookingHeading(b bays.Booking) heading {
	return v.heading(b.SlotName, b.ZoneName, b.Start, b.End)
}

// bayView is a bay that has been picked or booked.
type bayView struct {
	Name, Title, Detail, Plate string
	Kind                       bays.Kind
	// Fault is what is wrong with the plate.
	Fault string
}

func (v *visit) describe(b bays.Booked, currency money.Currency) bayView {
	return bayView{
		Name: b.Bay, Kind: b.Kind, Plate: string(b.Plate),
		Title:  v.Say("row_and_bay", "Row", b.Row, "Number", strconv.Itoa(b.Number)),
		Detail: v.kindName(b.Kind) + " · " + v.price(b.Price, currency),
	}
}

func (v *visit) kindName(k bays.Kind) string { return v.Say("kind_" + phone.Message(k)) }

func (v *visit) price(amount money.Amount, currency money.Currency) string {
	if amount == 0 {
		return v.Say("no_charge")
	}
	return currency.Format(amount)
}

func (v *visit) list(names []string) string { return strings.Join(names, v.Say("comma")) }

// offSale says why a slot's bays cannot be picked.
func (v *visit) offSale(m *bays.Map) phone.Note {
	switch m.State {
	case bays.SlotCancelled:
		return v.Note(phone.Trouble, "slot_cancelled")
	case bays.SlotEnded:
		return v.Note(phone.Caution, "slot_ended")
	default:
		return v.Note(phone.Caution, "sales_closed", "Time", v.When(m.Slot.ClosesAt(m.Limits)))
	}
}
