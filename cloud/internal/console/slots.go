package console

import (
	"encoding/base64"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/api"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/web"
)

// baysPage has a lot's zones, and a page of its slots.
type baysPage struct {
	api.SlotPage
	api.ZoneList
	Pager pager
	Form  slotForm
}

func baysView(v *visit) (page baysPage, err error) {
	if page.SlotPage, err = get[api.SlotPage](v, v.inLot("slots"), v.pageQuery("when", "after")); err != nil {
		return page, err
	}
	page.Pager = pagerAfter(v, "after", page.Slots, page.More, func(s api.ListedSlot) string { return s.ID.String() })
	// Only the slots are live, and counting the zones' bays means reading every layout.
	if !v.wantsStream() {
		page.ZoneList, err = get[api.ZoneList](v, v.inLot("zones"), nil)
	}
	page.Form = v.slotForm(bays.Slot{})
	return page, err
}

// slotForm is the dot of the template "slot_fields".
type slotForm struct {
	Name   string
	Times  []timeField
	Prices []priceField
}

// timeField is a time as the lot's clocks read, and their offset from UTC, which tells the two of a repeated hour apart.
type timeField struct{ Name, Value, Offset string }

type priceField struct {
	Kind  bays.Kind
	Value string
}

// slotForm is blank for the zero slot.
func (v *visit) slotForm(s bays.Slot) slotForm {
	field := func(name string, at time.Time) timeField {
		if at.IsZero() {
			return timeField{Name: name}
		}
		at = at.In(v.lot.zone())
		return timeField{name, at.Format("2006-01-02T15:04"), at.Format("-07:00")}
	}
	form := slotForm{Name: s.Name, Times: []timeField{field("start", s.Start), field("end", s.End)}}
	for _, kind := range bays.Kinds {
		form.Prices = append(form.Prices, priceField{Kind: kind})
		if price, priced := s.Prices[kind]; priced {
			form.Prices[len(form.Prices)-1].Value = s.Currency.Number(price)
		}
	}
	return form
}

// during words a span of the lot's time. It names the offsets where the clocks change within it.
func (v *visit) during(start, end time.Time) string {
	start, end = start.In(v.lot.zone()), end.In(v.lot.zone())
	clock := "15:04"
	if start.Format("-07:00") != end.Format("-07:00") {
		clock += " (UTC-07:00)"
	}
	until := time.DateOnly + " " + clock
	if start.Format(time.DateOnly) == end.Format(time.DateOnly) {
		until = clock
	}
	return start.Format(time.DateOnly+" "+clock) + " – " + end.Format(until)
}

type slotPage struct {
	api.SlotView
	api.BookingPage
	ledger.Refundable
	Rows []mapRow
	// Kinds are those that the layout has.
	Kinds []priceField
	Form  slotForm
	// Code and CodeFile are empty while the lot has no address for phones.
	Code     template.HTML
	CodeFile template.URL
}

// latestBookings is how many a slot's page shows.
const latestBookings = "10"

func slotView(v *visit) (page slotPage, err error) {
	if page.SlotView, err = get[api.SlotView](v, v.inLot("slots", v.r.PathValue("slot")), nil); err != nil {
		return page, err
	}
	if page.BookingPage, err = get[api.BookingPage](v, v.inLot("bookings"), url.Values{"slot": {page.ID.String()}, "limit": {latestBookings}}); err != nil {
		return page, err
	}
	page.Rows, page.Form, page.Refundable = v.mapRows(page.SlotView), v.slotForm(page.Slot), page.Takings.Refundable
	drawn := map[bays.Kind]bool{}
	for bay := range page.Layout.Bays() {
		drawn[bay.Kind] = true
	}
	page.Kinds = slices.DeleteFunc(slices.Clone(page.Form.Prices), func(p priceField) bool { return !drawn[p.Kind] })
	if !v.wantsStream() && !strings.HasPrefix(page.URL, "/") {
		page.Code, err = web.QR(page.URL)
		page.CodeFile = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(page.Code))) // It is base64.
	}
	return page, err
}

type mapRow struct {
	Label string
	Cells []mapCell
}

// mapCell is zero for a gap.
type mapCell struct {
	bays.Bay
	State, Title string
}

var bayStates = map[bays.Status]string{bays.BayFree: "free", bays.BayHeld: "held", bays.BaySold: "sold", bays.Unoffered: "off"}

func (v *visit) mapRows(s api.SlotView) []mapRow {
	rows := make([]mapRow, len(s.Layout.Rows))
	for r, row := range s.Layout.Rows {
		rows[r] = mapRow{row.Label, make([]mapCell, max(1, len(row.Cells)))}
	}
	for bay := range s.Layout.Bays() {
		state := bayStates[bays.Status(s.Map[bay.Row][bay.Column])]
		rows[bay.Row].Cells[bay.Column] = mapCell{bay, state, bay.Name + " · " + v.term("bay_kind_", string(bay.Kind)) + " · " + v.term("bay_state_", state)}
	}
	return rows
}
