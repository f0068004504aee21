package paypage

import (
	"net/http"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

type orderView struct {
	Notes     []phone.Note
	Reference string
	// Stay is the page of the fee, where there may be something to pay.
	Stay    string
	Code    *codeView
	Receipt *receipt
	Debts   []carView
	// awaiting says that news is expected at any moment.
	awaiting bool
}

type receipt struct {
	// Head is the operator's own lines.
	Head       []string
	About, Sum []phone.Line
	// Masked says that the plate is, and Mistyped that the one just typed was another.
	Masked, Mistyped bool
}

// showOrder is where the checkout sends a driver back to, paid or not. It becomes the receipt.
func (v *visit) showOrder() error {
	order, err := v.order(v.R.PathValue("order"))
	if err != nil {
		return err
	}
	if order.Lot != v.Lot.ID {
		return ledger.ErrNotFound
	}
	if order.Booking != uuid.Nil {
		how := phone.Returned
		if v.R.URL.Query().Has(phone.Cancelled) {
			how = phone.Cancelled
		}
		return v.Redirect(v.Path("booking", order.Booking.String()) + "?" + how)
	}
	if text := v.R.URL.Query().Get("plate"); text != "" {
		if _, err := v.readPlate(text); err != nil {
			return err
		}
	}
	if order.PaidBy == "" {
		v.AskCheckout(order.ID)
	}
	outcome, err := v.Ledger.PaymentOf(v.Ctx, order.ID)
	if err != nil {
		return err
	}
	s, err := v.Ledger.Stay(v.Ctx, order.Stay)
	if err != nil {
		return err
	}
	var view orderView
	if payment := s.Payment(outcome.Reference); outcome.Paid && payment != nil {
		view, err = v.paid(outcome, s.Stay, *payment)
	} else {
		view = v.unpaid(order, outcome, s.Stay)
	}
	if err == nil {
		err = v.addTicket(&view, order, s.Stay)
	}
	if err != nil {
		return err
	}
	if view.Reference = order.ID; view.awaiting {
		v.AwaitNews()
	}
	return phone.Render(v.Visit, http.StatusOK, "order", view)
}

func (v *visit) unpaid(order orders.Order, outcome ledger.OrderPayment, s stay.Stay) orderView {
	view := orderView{Stay: v.stayPath(s.ID)}
	var standing phone.Note
	switch {
	case outcome.ToRefund > 0:
		standing = v.Note(phone.Trouble, "payment_unused")
	case outcome.Refunded > 0:
		standing = v.Note(phone.Caution, "refunded")
	case outcome.Exception != "":
		standing = v.Note(phone.Trouble, "payment_in_doubt")
	case v.R.URL.Query().Has(phone.Cancelled):
		standing = v.Note(phone.Caution, "cancelled")
	case order.PaidBy == "" && v.Now.Before(order.ExpiresAt):
		standing, view.awaiting = v.Note(phone.Caution, "awaiting_payment"), true
	default:
		standing = v.Note(phone.Caution, "no_payment")
	}
	view.Notes = []phone.Note{standing}
	return view
}

func (v *visit) paid(outcome ledger.OrderPayment, s stay.Stay, payment stay.Payment) (view orderView, err error) {
	if view.awaiting, err = v.tellingProvider(s); err != nil {
		return view, err
	}
	standing := v.Note(phone.Good, "paid")
	switch {
	case payment.Kept() == 0:
		standing, view.Stay = v.Note(phone.Caution, "refunded"), v.stayPath(s.ID)
	case view.awaiting:
		standing = v.Note(phone.Good, "telling_provider")
	case s.Exit != nil, s.LeaveBy.IsZero():
	case v.Now.Before(s.LeaveBy):
		standing = v.leaveBy(s)
	default:
		standing, view.Stay = v.Note(phone.Caution, "time_is_up", "Time", v.When(s.LeaveBy)), v.stayPath(s.ID)
	}
	view.Notes = []phone.Note{standing}
	if outcome.ToRefund > 0 {
		view.Notes = append(view.Notes, v.Note(phone.Caution, "paid_extra"))
	} else if outcome.Exception == orders.PaidTwice && outcome.Refunded > 0 {
		view.Notes = append(view.Notes, v.Note(phone.Good, "extra_refunded"))
	}
	view.Receipt = v.receipt(s, payment)
	view.Debts, err = v.otherDebts(s)
	return view, err
}

func (v *visit) receipt(s stay.Stay, p stay.Payment) *receipt {
	// Anyone who taps Pay for a stay gets its one open order, so the order's id is no proof of the plate.
	r := &receipt{Head: v.Lot.Receipt, Masked: s.Plate != "" && !v.knows(s.Plate)}
	r.Mistyped = r.Masked && v.R.URL.Query().Get("plate") != ""
	r.About = []phone.Line{{Name: v.Say("receipt_lot"), Value: v.Lot.Name}}
	if s.Plate != "" {
		r.About = append(r.About, phone.Line{Name: v.Say("receipt_plate"), Value: v.name(s.Plate)})
	}
	if s.Entry != nil && s.Flat == nil {
		r.About = append(r.About, phone.Line{Name: v.Say("receipt_entered"), Value: v.DateAndTime(s.Entry.At)})
	}
	r.About = append(r.About, phone.Line{Name: v.Say("receipt_paid_at"), Value: v.DateAndTime(p.At)})

	sum := func(name string, amount, tax money.Amount) {
		r.Sum = append(r.Sum, phone.Line{Name: name, Value: p.Currency.Format(amount)})
		if p.TaxName != "" {
			r.Sum = append(r.Sum, phone.Line{Name: v.taxName(s, p), Value: p.Currency.Format(tax)})
		}
	}
	sum(v.Say("receipt_total"), p.Amount, p.Tax)
	for _, refund := range p.Refunds {
		r.Sum = append(r.Sum, phone.Line{Name: v.Say("receipt_refund", "Date", v.Date(refund.At)), Value: "−" + p.Currency.Format(refund.Amount)})
	}
	if len(p.Refunds) > 0 {
		sum(v.Say("receipt_kept"), p.Kept(), p.TaxKept())
	}
	return r
}

// taxName words the tax in the reader's language. The payment's own English stands where the lot's tax has changed since.
func (v *visit) taxName(s stay.Stay, p stay.Payment) string {
	name := p.TaxName
	if tax := v.Lot.TaxFor(s); tax != nil && tax.In(p.Amount).Text == name {
		name = v.fees().TaxRate(tax)
	}
	return v.Say("receipt_tax", "Tax", name)
}
