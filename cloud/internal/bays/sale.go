package bays

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Sale is what a confirmed booking's facts say of it, besides their passes. The checkout is the Source of its payment.
func (b Booking) Sale(checkout string) *fact.Sale {
	sale := &fact.Sale{
		Zone: b.Zone, SlotName: b.SlotName, Currency: b.Currency, Tax: b.Tax, Order: b.Order, Notice: b.Payment, Paid: b.Paid, Checkout: checkout,
	}
	for _, bay := range b.Bays {
		sale.Bays = append(sale.Bays, fact.SoldBay{Row: bay.Row, Number: bay.Number, Kind: string(bay.Kind), Price: bay.Price})
	}
	return sale
}

// FromSale rebuilds a booking, but for its plates, from a fact that has a Sale.
func FromSale(lot string, at time.Time, f fact.Booked) Booking {
	sale := f.Sale
	b := Booking{
		ID: f.Booking, Lot: lot, Slot: f.Slot, SlotName: sale.SlotName, Zone: sale.Zone, ZoneName: f.Zone, Start: f.From, End: f.Until,
		State: Confirmed, MadeAt: at, HeldUntil: at, ConfirmedAt: at,
		Order: sale.Order, Currency: sale.Currency, Tax: sale.Tax, Payment: sale.Notice, Paid: sale.Paid,
	}
	for _, bay := range sale.Bays {
		b.Bays = append(b.Bays, Booked{Bay: NameOf(bay.Row, bay.Number), Row: bay.Row, Number: bay.Number, Kind: Kind(bay.Kind), Price: bay.Price})
		b.Amount += bay.Price
	}
	return b
}

// LostSlot stands in for a booking's slot that a restore has lost. It sells nothing until it is given prices.
func (b Booking) LostSlot(layout Layout) Slot {
	return Slot{
		ID: b.Slot, Lot: b.Lot, Zone: b.Zone, ZoneName: b.ZoneName, Currency: b.Currency, Layout: layout, Revision: 1,
		Terms: Terms{Name: b.SlotName, Start: b.Start, End: b.End, Prices: Prices{}},
	}
}
