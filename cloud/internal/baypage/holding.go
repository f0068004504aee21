package baypage

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/feewords"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	// maxForm has room for the most bays that a lot may allow, each with the longest text for a plate.
	maxForm = 48 << 10
	// againQuery names a booking whose plates are to be filled in.
	againQuery = "again"
	// formLife is how long a form's booking id is used.
	formLife = 24 * time.Hour
)

type platesView struct {
	heading
	Notes []phone.Note
	Bays  []bayView
	// Booking is the id that the booking will have, so that a second tap finds the first one's hold, and does not lose to it.
	Booking uuid.UUID
	// Action is empty where the bays could not be paid for.
	Action, Hint string
	Total, Back  string
}

// askPlates is the step between the map and the hold.
func (v *visit) askPlates(m *bays.Map) (err error) {
	query := v.R.URL.Query()
	if query.Has(againQuery) {
		// A map that is a moment old may still show the hold that has lapsed.
		if m, err = v.sales.FreshMap(v.Ctx, m.Slot.ID); err != nil {
			return err
		}
	}
	names := namedIn(m, query[bayQuery])
	lost := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		bay, _ := m.Slot.Layout.Bay(name)
		return m.At(bay) == bays.BayFree
	})
	if m.State != bays.SlotOnSale || len(names) == 0 || len(names) > m.Limits.Bays {
		return v.Redirect(v.backToMap(m, names, nil))
	}
	picks := v.recallPlates(names)
	if earlier, err := v.booking(query.Get(againQuery)); err == nil {
		for i, pick := range picks {
			if at := slices.Index(earlier.Names(), pick.Bay); at >= 0 {
				picks[i].Plate = string(earlier.Bays[at].Plate)
			}
		}
	} else if !errors.Is(err, ledger.ErrNotFound) {
		return err
	}
	if len(lost) > 0 {
		return v.loseTo(m, picks, lost)
	}
	return phone.Render(v.Visit, http.StatusOK, "plates", v.platesForm(m, picks))
}

func namesOf(picks []bays.Pick) []string {
	names := make([]string, len(picks))
	for i, pick := range picks {
		names[i] = pick.Bay
	}
	return names
}

// loseTo sends back to the map a driver whose bays another has taken. The map does not call the driver's own hold a loss.
func (v *visit) loseTo(m *bays.Map, picks []bays.Pick, lost []string) error {
	mine, err := v.myBookings()
	if err != nil {
		return err
	}
	for _, b := range mine {
		if b.Slot == m.Slot.ID && (b.State == bays.Held || b.State == bays.Confirmed) && slices.Contains(b.Names(), lost[0]) {
			return v.Redirect(v.bookingPath(b.ID))
		}
	}
	if slices.ContainsFunc(picks, func(pick bays.Pick) bool { return pick.Plate != "" }) {
		v.rememberPlates(picks)
	}
	return v.Redirect(v.backToMap(m, namesOf(picks), lost))
}

// platesForm takes picks of bays that the slot has.
func (v *visit) platesForm(m *bays.Map, picks []bays.Pick) platesView {
	slot := m.Slot
	view := platesView{heading: v.slotHeading(slot), Booking: ids.New(), Back: v.backToMap(m, namesOf(picks), nil)}
	var total money.Amount
	for _, pick := range picks {
		bay, _ := slot.Layout.Bay(pick.Bay)
		shown := v.describe(bays.Booked{Bay: bay.Name, Row: bay.Label, Number: bay.Number, Kind: bay.Kind, Price: slot.Prices[bay.Kind]}, slot.Currency)
		shown.Plate = pick.Plate
		view.Bays, total = append(view.Bays, shown), total+slot.Prices[bay.Kind]
	}
	switch view.Total = v.price(total, slot.Currency); {
	case total == 0:
		view.Action = v.Say("book_free")
	case v.TakesPayment():
		length := min(m.Limits.Hold, slot.Start.Sub(v.Now).Truncate(time.Minute))
		view.Action, view.Hint = v.Say("hold"), v.Say("hold_hint", "Length", feewords.Reader(v.Language()).Span(length))
	default:
		v.WarnOfPayURL()
		view.Notes = []phone.Note{v.Note(phone.Trouble, "no_checkout")}
	}
	return view
}

func (v *visit) hold(m *bays.Map) error {
	// Another site's page could otherwise sit on the map from each of its visitors' addresses.
	if v.R.Header.Get("Sec-Fetch-Site") == "cross-site" {
		return v.Redirect(v.slotPath(m.Slot.ID))
	}
	if v.WantsJSON() {
		return v.holdByJSON(m)
	}
	form := v.Form(maxForm)
	names, plates := form[bayQuery], form["plate"]
	if known := namedIn(m, names); len(known) != len(names) || len(plates) != len(names) {
		return v.Redirect(v.backToMap(m, known, nil))
	}
	picks := make([]bays.Pick, len(names))
	for i, name := range names {
		picks[i] = bays.Pick{Bay: name, Plate: plates[i]}
	}
	b, err := v.booking(form.Get("booking"))
	if errors.Is(err, ledger.ErrNotFound) {
		b, err = v.take(m, formID(form.Get("booking")), picks)
	}
	if err != nil {
		return v.refuseHold(m, picks, err)
	}
	v.rememberBooking(b.ID)
	return v.Redirect(v.bookingPath(b.ID))
}

// formID is zero unless the text could be one that a form was given. Lists go by the time in an id.
func formID(text string) uuid.UUID {
	id, err := uuid.Parse(text)
	if age := time.Since(time.Unix(id.Time().UnixTime())); err != nil || id.Version() != 7 || age < -time.Minute || age > formLife {
		return uuid.Nil
	}
	return id
}

// take holds bays within the limits on the visit's client.
func (v *visit) take(m *bays.Map, id uuid.UUID, picks []bays.Pick) (bays.Booking, error) {
	client := holder(web.Client(v.R))
	// Picks that make no booking count for nothing. It is for the service to refuse them.
	wanted, err := m.Slot.Book(id, picks, m.Limits, v.Now)
	if err != nil {
		wanted = bays.Booking{}
	}
	uncount, err := v.unpaid.count(client, wanted, m.Limits, v.Now)
	if err != nil {
		return bays.Booking{}, err
	}
	b, err := v.sales.Hold(v.Ctx, sales.Request{ID: id, Slot: m.Slot.ID, Picks: picks, Client: client})
	if err != nil {
		uncount()
	}
	return b, err
}

func (v *visit) refuseHold(m *bays.Map, picks []bays.Pick, cause error) error {
	var why phone.Note
	refusal, refused := errors.AsType[*bays.Refusal](cause)
	rest, resting := errors.AsType[*mustRest](cause)
	switch {
	case resting && rest.bay == "":
		why = v.Note(phone.Trouble, "too_many_free", "Most", strconv.Itoa(m.Limits.PerClient), "Time", v.When(rest.shownUntil()))
	case resting:
		why = v.Note(phone.Trouble, "held_too_often", "Bay", rest.bay, "Time", v.When(rest.shownUntil()))
	case !refused:
		return cause
	case refusal.Reason == bays.Taken, refusal.Reason == bays.NotForSale:
		return v.loseTo(m, picks, refusal.Bays)
	case refusal.Reason == bays.TooManyHolds:
		why = v.Note(phone.Trouble, "too_many_holds", "Most", strconv.Itoa(m.Limits.PerClient))
	case refusal.Reason == bays.BadPlate, refusal.Reason == bays.PlateTwice:
		view := v.platesForm(m, picks)
		v.markPlates(view.Bays)
		return phone.Render(v.Visit, http.StatusUnprocessableEntity, "plates", view)
	default:
		// The map says what it is: sales have closed, or the slot or its limits have changed.
		return v.Redirect(v.backToMap(m, namesOf(picks), nil))
	}
	view := v.platesForm(m, picks)
	view.Notes = append(view.Notes, why)
	return phone.Render(v.Visit, http.StatusConflict, "plates", view)
}

// markPlates marks every faulty plate, where a refusal names only the first.
func (v *visit) markPlates(picked []bayView) {
	var earlier []plate.Plate
	for i, bay := range picked {
		car, err := plate.Parse(bay.Plate)
		switch {
		case err != nil, car.CodeDigits() != "":
			picked[i].Fault = v.Say("not_a_plate", "Most", strconv.Itoa(plate.MaxLength))
		case slices.Contains(earlier, car):
			picked[i].Fault = v.Say("plate_twice")
		}
		earlier = append(earlier, car)
	}
}
