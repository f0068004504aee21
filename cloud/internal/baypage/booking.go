package baypage

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/feewords"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/web"
)

// releasedQuery says that the driver gave the hold up. It changes only words.
const releasedQuery = "released"

type bookingView struct {
	heading
	Notes []phone.Note
	Bays  []bayView
	Path  string
	State bays.State
	// Seen is what the script compares with the booking, to tell that the page is out of date.
	Seen bookingJSON
	// Awaiting says that news of a payment is expected at any moment, and Unsettled that some news may yet come.
	Awaiting, Unsettled bool
	// Due and Until are set while the bays are held.
	Due, Until string
	// Again leads to the same bays, and Map to all of them, while the slot is on sale.
	Again, Map string
	Receipt    *receipt
	Reference  string
}

type receipt struct {
	// Head is the operator's own lines.
	Head       []string
	About, Sum []phone.Line
}

// showBooking is the hold's countdown, where the checkout sends the driver back to, and then the confirmation.
func (v *visit) showBooking(b bays.Booking) (err error) {
	if v.R.URL.Query().Has(phone.Returned) && b.Order != "" && b.Paid == 0 {
		v.AskCheckout(b.Order)
		if b, err = v.sales.Booking(v.Ctx, b.ID); err != nil {
			return err
		}
	}
	return v.present(http.StatusOK, b)
}

func (v *visit) present(status int, b bays.Booking, notes ...phone.Note) error {
	if v.WantsJSON() {
		web.JSON(v.W, v.bookingAsJSON(b))
		return nil
	}
	view := bookingView{
		heading: v.bookingHeading(b), Notes: notes, Path: v.bookingPath(b.ID), State: b.State, Seen: v.bookingAsJSON(b), Reference: b.Order,
		Unsettled: b.State == bays.Held || b.State == bays.Lapsed || b.State != bays.Confirmed && b.Refunded < b.Paid,
	}
	for _, bay := range b.Bays {
		view.Bays = append(view.Bays, v.describe(bay, b.Currency))
	}
	if b.Paid > 0 {
		view.Receipt = v.receipt(b)
	}
	switch b.State {
	case bays.Held:
		v.presentHold(&view, b)
	case bays.Confirmed:
		view.Notes = append(view.Notes, v.confirmation(b))
	default:
		m, err := v.sales.Map(v.Ctx, b.Slot)
		if err != nil {
			return err
		}
		v.presentLoss(&view, b, m)
	}
	return phone.Render(v.Visit, status, "booking", view)
}

func (v *visit) presentHold(view *bookingView, b bays.Booking) {
	view.Due, view.Until = b.Currency.Format(b.Amount), v.When(b.HeldUntil)
	switch query := v.R.URL.Query(); {
	case len(view.Notes) > 0:
	case query.Has(phone.Cancelled):
		view.Notes = []phone.Note{v.Note(phone.Caution, "payment_cancelled")}
	case query.Has(phone.Returned):
		view.Notes, view.Awaiting = []phone.Note{v.Note(phone.Caution, "awaiting_payment")}, true
	}
}

func (v *visit) confirmation(b bays.Booking) phone.Note {
	if !v.Now.Before(b.End) {
		return v.Note(phone.Good, "booking_over")
	}
	return v.Note(phone.Good, "booked", "From", v.When(b.Start.Add(-v.Lot.Bays.EarlyEntry)), "Until", v.When(b.End))
}

// presentLoss is for a booking that has no bays.
func (v *visit) presentLoss(view *bookingView, b bays.Booking, m *bays.Map) {
	var why phone.Note
	switch query := v.R.URL.Query(); {
	case m.State == bays.SlotCancelled:
		why = v.offSale(m)
	case b.State == bays.Cancelled:
		why = v.Note(phone.Trouble, "booking_cancelled")
	case b.State == bays.TooLate:
		why = v.Note(phone.Trouble, "too_late")
	case query.Has(releasedQuery):
		why = v.Note(phone.Caution, "released")
	case query.Has(phone.Returned):
		why, view.Awaiting = v.Note(phone.Caution, "lapsed_paying"), true
	default:
		why = v.Note(phone.Caution, "lapsed", "Time", v.When(b.HeldUntil))
	}
	view.Notes = append(view.Notes, why)
	switch paid := b.Currency.Format(b.Paid); {
	case b.Paid == 0:
	case b.Refunded >= b.Paid:
		view.Notes = append(view.Notes, v.Note(phone.Good, "refunded", "Amount", paid))
	case b.Refunded+b.Refunding >= b.Paid:
		view.Notes = append(view.Notes, v.Note(phone.Caution, "refunding", "Amount", paid))
	default:
		view.Notes = append(view.Notes, v.Note(phone.Caution, "refund_due", "Amount", b.Currency.Format(b.Paid-b.Refunded)))
	}
	switch {
	case m.State == bays.SlotOnSale:
		if view.Map = v.slotPath(b.Slot); b.State == bays.Lapsed {
			view.Again = view.Map + "/hold?" + url.Values{bayQuery: b.Names(), againQuery: {b.ID.String()}}.Encode()
		}
	case m.State == bays.SlotClosed && b.State == bays.Lapsed:
		view.Notes = append(view.Notes, v.offSale(m))
	}
}

func (v *visit) receipt(b bays.Booking) *receipt {
	r := &receipt{Head: v.Lot.Receipt, About: []phone.Line{{Name: v.Say("receipt_lot"), Value: v.Lot.Name}, {Name: v.Say("receipt_bays"), Value: v.list(b.Names())}}}
	if !b.ConfirmedAt.IsZero() {
		r.About = append(r.About, phone.Line{Name: v.Say("receipt_paid_at"), Value: v.DateAndTime(b.ConfirmedAt)})
	}
	r.Sum = []phone.Line{{Name: v.Say("receipt_total"), Value: b.Currency.Format(b.Paid)}}
	if b.Tax > 0 {
		// The rate is named only if it is still the one that was charged.
		name := v.Say("tax")
		if tax := tariff.TaxOf(&v.Lot.Lot); tax != nil && tax.In(b.Amount).Amount == b.Tax {
			name = feewords.Reader(v.Language()).TaxRate(tax)
		}
		r.Sum = append(r.Sum, phone.Line{Name: v.Say("receipt_tax", "Tax", name), Value: b.Currency.Format(b.Tax)})
	}
	if b.Refunded > 0 {
		r.Sum = append(r.Sum,
			phone.Line{Name: v.Say("receipt_refund"), Value: "−" + b.Currency.Format(b.Refunded)},
			phone.Line{Name: v.Say("receipt_kept"), Value: b.Currency.Format(b.Paid - b.Refunded)})
	}
	return r
}

var errNoCheckout = errors.New("this lot takes no payment by phone")

// pay sends the driver to the checkout. The way back is by the order's page, as for any order.
func (v *visit) pay(b bays.Booking) error {
	address, err := v.beginCheckout(b)
	status, why := http.StatusConflict, v.Note(phone.Caution, "checkout_over")
	switch {
	case err == nil && v.WantsJSON():
		web.JSON(v.W, struct {
			Checkout string `json:"checkout_url"`
		}{address})
		return nil
	case err == nil:
		return v.Redirect(address)
	case errors.Is(err, checkout.ErrOver):
	case errors.Is(err, errNoCheckout):
		why = v.Note(phone.Trouble, "no_checkout")
	case errors.Is(err, checkout.ErrAmount):
		status, why = phone.AmountRefused, v.Note(phone.Trouble, "amount_refused")
	case errors.Is(err, checkout.ErrUnavailable):
		v.Log.Warn("a driver could not be sent to pay", "lot", v.Lot.ID, "error", err)
		status, why = http.StatusServiceUnavailable, v.Note(phone.Trouble, "checkout_down")
	default:
		return err
	}
	if v.WantsJSON() {
		return v.Tell(status, why)
	}
	if b, err = v.sales.Booking(v.Ctx, b.ID); err != nil {
		return err
	} else if b.State != bays.Held {
		return v.Redirect(v.bookingPath(b.ID))
	}
	return v.present(status, b, why)
}

func (v *visit) beginCheckout(b bays.Booking) (address string, err error) {
	switch {
	case b.State != bays.Held:
		return "", checkout.ErrOver
	case !v.TakesPayment():
		v.WarnOfPayURL()
		return "", errNoCheckout
	}
	order, err := v.Ledger.Order(v.Ctx, b.Order)
	if err != nil {
		return "", err
	}
	title := v.Say("checkout_title", "Lot", v.Lot.Name, "Bays", v.list(b.Names()), "Time", v.DateAndTime(b.Start))
	return v.CheckOut(order, title, v.Path("order", order.ID))
}

func (v *visit) release(b bays.Booking) error {
	b, err := v.sales.Release(v.Ctx, b.ID)
	switch {
	case err != nil:
		return err
	case v.WantsJSON():
		return v.present(http.StatusOK, b)
	}
	return v.Redirect(v.bookingPath(b.ID) + "?" + releasedQuery)
}
