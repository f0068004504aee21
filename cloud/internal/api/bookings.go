package api

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (a *API) bookingRoutes() {
	allow(a, access.Viewer, operation("list-bookings", "GET /lots/{lot}/bookings", "List a lot's bookings, or find them by slot, plate or bay"), ofLot(a, a.listBookings))
	allow(a, access.Viewer, operation("get-booking", "GET /lots/{lot}/bookings/{booking}", "Get a booking, and what cancelling it would refund"), ofLot(a, a.getBooking))
	allow(a, access.Manager, operation("cancel-booking", "POST /lots/{lot}/bookings/{booking}/cancel", "Free a booking's bays, and refund it"), ofLot(a, a.cancelBooking))
	allow(a, access.Manager, answersCSV(operation("export-door-list", "GET /lots/{lot}/slots/{slot}/export", "Get a slot's sold bays and their plates as CSV")), ofLot(a, a.exportDoorList))
}

type bookingQuery struct {
	InLot
	Paging
	Slot  uuid.UUID  `query:"slot"`
	Plate string     `query:"plate" doc:"A whole plate, in any spelling"`
	Bay   string     `query:"bay" maxLength:"20" doc:"With slot: the booking that this bay is sold to"`
	State bays.State `query:"state" enum:"held,lapsed,confirmed,too_late,cancelled" doc:"Only a manager is shown those that are held"`
}

// BookingPage is a page of bookings, the latest first.
type BookingPage struct {
	Bookings []bays.Booking `json:"bookings" nullable:"false"`
	More     bool           `json:"more"`
}

func (a *API) listBookings(ctx context.Context, lot *policy.Policy, in *bookingQuery) (*body[BookingPage], error) {
	wanted, err := plate.ParseSearch(in.Plate)
	// A hold's id is all that it takes to give it up, so it is told only to those who may cancel it anyway.
	noHolds := !access.Of(ctx).May(access.Manager, lot.ID)
	switch {
	case noHolds && in.State == bays.Held:
		return nil, huma.Error403Forbidden("listing the bookings that are held needs the role manager")
	case err != nil:
		return nil, rights.Invalid{Field: "plate", Problem: err.Error()}
	case in.Bay != "" && in.Slot == uuid.Nil:
		return nil, rights.Invalid{Field: "bay", Problem: "name its slot too"}
	}
	q := ledger.BookingQuery{Lot: lot.ID, Slot: in.Slot, Plate: wanted, Bay: bays.Fold(in.Bay), State: in.State, NoHolds: noHolds}
	found, more, err := page(ctx, &in.Paging, func(ctx context.Context, p ledger.Page) ([]bays.Booking, error) { return a.Sales.Bookings(ctx, q, p) })
	return answer(BookingPage{found, more}, err)
}

// OfBooking is the path of a booking.
type OfBooking struct {
	InLot
	Booking string `path:"booking"`
}

// BookingView is a booking, and where its money stands.
type BookingView struct {
	bays.Booking
	ledger.Refundable
	URL string `json:"url" doc:"The driver's page, for one who has lost it. Whoever has it sees the plates"`
}

func (a *API) getBooking(ctx context.Context, lot *policy.Policy, in *OfBooking) (*body[BookingView], error) {
	return a.withBooking(ctx, lot, in, a.Sales.Booking)
}

func (a *API) cancelBooking(ctx context.Context, lot *policy.Policy, in *OfBooking) (*body[BookingView], error) {
	return a.withBooking(ctx, lot, in, a.Sales.CancelBooking)
}

func (a *API) withBooking(ctx context.Context, lot *policy.Policy, in *OfBooking, do func(context.Context, uuid.UUID) (bays.Booking, error)) (*body[BookingView], error) {
	id, err := a.idIn(ctx, in.Lot, ledger.ABooking, in.Booking)
	if err != nil {
		return nil, err
	}
	b, err := do(ctx, id)
	if err != nil {
		return nil, err
	}
	sums, err := a.Ledger.SumBooking(ctx, id, a.Sales.Refunder)
	return answer(BookingView{b, sums.Refundable, driversURL(lot, "booking", id)}, err)
}

func (a *API) exportDoorList(ctx context.Context, lot *policy.Policy, in *OfSlot) (*csvFile, error) {
	id, err := a.idIn(ctx, lot.ID, ledger.ASlot, in.Slot)
	if err != nil {
		return nil, err
	}
	// A slot has no more confirmed bookings than bays, so one page has them all.
	sold, err := a.Sales.Bookings(ctx, ledger.BookingQuery{Lot: lot.ID, Slot: id, State: bays.Confirmed}, ledger.Page{Limit: bays.MaxRows * bays.MaxColumns})
	if err != nil {
		return nil, err
	}
	slot, err := a.Sales.Slot(ctx, id)
	if err != nil {
		return nil, err
	}
	name := lot.ID + "-" + slot.Zone + "-" + slot.Start.In(lot.Zone).Format(time.DateOnly+"-1504")
	return download(name, func(to io.Writer) error { return writeDoorList(to, slot.Layout, sold, lot.Zone) })
}

// writeDoorList goes as a steward would walk the zone: row by row, from left to right.
func writeDoorList(to io.Writer, layout bays.Layout, sold []bays.Booking, zone *time.Location) error {
	rows := map[string][]sheet.Value{}
	for _, b := range sold {
		for _, bay := range b.Bays {
			rows[bay.Bay] = []sheet.Value{
				sheet.Text(bay.Bay), sheet.Text(bay.Row), sheet.Int(bay.Number), sheet.Text(string(bay.Kind)), sheet.Text(string(bay.Plate)),
				sheet.Amount(bay.Price, b.Currency), sheet.Text(string(b.Currency)), sheet.Time(b.ConfirmedAt.In(zone)), sheet.Text(b.ID.String()),
			}
		}
	}
	w := sheet.NewWriter(to, "bay", "row", "number", "kind", "plate", "price", "currency", "confirmed_at", "booking")
	for bay := range layout.Bays() {
		if row, isSold := rows[bay.Name]; isSold {
			w.Row(row...)
			delete(rows, bay.Name)
		}
	}
	// After a restore, a slot can have sold bays that its layout lacks.
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		w.Row(rows[name]...)
	}
	return w.Flush()
}
