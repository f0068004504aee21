package console

import (
	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/cloud/internal/bays"
)

type bookingsPage struct {
	api.BookingPage
	// Slot is zero unless the list is of one.
	Slot  api.ListedSlot
	Fault string
	Pager pager
}

func bookingsView(v *visit) (page bookingsPage, err error) {
	if id := v.parameter("slot"); id != "" {
		if page.Slot, err = get[api.ListedSlot](v, v.inLot("slots", id), nil); err != nil {
			return page, err
		}
	}
	page.BookingPage, page.Fault, err = search[api.BookingPage](v, v.inLot("bookings"), v.pageQuery("slot", "plate", "bay", "state", "before"))
	page.Pager = pagerAfter(v, "before", page.Bookings, page.More, func(b bays.Booking) string { return b.ID.String() })
	return page, err
}

func bookingView(v *visit) (api.BookingView, error) {
	return get[api.BookingView](v, v.inLot("bookings", v.r.PathValue("booking")), nil)
}
