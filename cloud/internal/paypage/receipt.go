package paypage

import (
	"net/http"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// reloadSeconds is how often a page that awaits news fetches itself.
	reloadSeconds = "3"
	// cancelled is the query by which a checkout says that the driver turned back. It changes only words, since anyone can write it.
	cancelled = "cancelled"
)

type orderView struct {
	Notes     []note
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
	About, Sum []line
	// Masked says that the plate is, and Mistyped that the one just typed was another.
	Masked, Mistyped bool
}

// showOrder is where the checkout sends a driver back to, paid or not. It becomes the receipt.
func (v *visit) showOrder() error {
	order, err := v.order(v.r.PathValue("order"))
	if err != nil {
		return err
	}
	if order.Lot != v.lot.ID {
		return ledger.ErrNotFound
	}
	if text := v.r.URL.Query().Get("plate"); text != "" {
		if _, err := v.readPlate(text); err != nil {
			return err
		}
	}
	if order.PaidBy == "" {
		v.askCheckout(order)
	}
	outcome, err := v.Ledger.PaymentOf(v.ctx, order.ID)
	if err != nil {
		return err
	}
	s, err := v.Ledger.Stay(v.ctx, order.Stay)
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
		v.w.Header().Set("Refresh", reloadSeconds)
	}
	return render(v, http.StatusOK, "order", view)
}

// askCheckout spares a driver who is back before the notice the wait for it.
func (v *visit) askCheckout(order orders.Order) {
	if v.Checkout == nil {
		return
	}
	if err := v.Checkout.Refresh(v.ctx, order.ID); err != nil {
		v.Log.Debug("the payment system was asked about an order in vain", "error", err)
	}
}

func (v *visit) unpaid(order orders.Order, outcome ledger.OrderPayment, s stay.Stay) orderView {
	view := orderView{Stay: v.stayPath(s.ID)}
	var standing note
	switch {
	case outcome.ToRefund > 0:
		standing = v.note(trouble, "payment_unused")
	case outcome.Refunded > 0:
		standing = v.note(caution, "refunded")
	case outcome.Exception != "":
		standing = v.note(trouble, "payment_in_doubt")
	case v.r.URL.Query().Has(cancelled):
		standing = v.note(caution, "cancelled")
	case order.PaidBy == "" && v.now.Before(order.ExpiresAt):
		standing, view.awaiting = v.note(caution, "awaiting_payment"), true
	default:
		standing = v.note(caution, "no_payment")
	}
	view.Notes = []note{standing}
	return view
}

func (v *visit) paid(outcome ledger.OrderPayment, s stay.Stay, payment stay.Payment) (view orderView, err error) {
	if view.awaiting, err = v.tellingProvider(s); err != nil {
		return view, err
	}
	standing := v.note(good, "paid")
	switch {
	case payment.Kept() == 0:
		standing, view.Stay = v.note(caution, "refunded"), v.stayPath(s.ID)
	case view.awaiting:
		standing = v.note(good, "telling_provider")
	case s.Exit != nil, s.LeaveBy.IsZero():
	case v.now.Before(s.LeaveBy):
		standing = v.leaveBy(s)
	default:
		standing, view.Stay = v.note(caution, "time_is_up", "Time", v.when(s.LeaveBy)), v.stayPath(s.ID)
	}
	view.Notes = []note{standing}
	if outcome.ToRefund > 0 {
		view.Notes = append(view.Notes, v.note(caution, "paid_extra"))
	} else if outcome.Exception == orders.PaidTwice && outcome.Refunded > 0 {
		view.Notes = append(view.Notes, v.note(good, "extra_refunded"))
	}
	view.Receipt = v.receipt(s, payment)
	view.Debts, err = v.otherDebts(s)
	return view, err
}

func (v *visit) receipt(s stay.Stay, p stay.Payment) *receipt {
	// Anyone who taps Pay for a stay gets its one open order, so the order's id is no proof of the plate.
	r := &receipt{Head: v.lot.Receipt, Masked: s.Plate != "" && !v.knows(s.Plate)}
	r.Mistyped = r.Masked && v.r.URL.Query().Get("plate") != ""
	r.About = []line{{v.say("receipt_lot"), v.lot.Name}}
	if s.Plate != "" {
		r.About = append(r.About, line{v.say("receipt_plate"), v.name(s.Plate)})
	}
	if s.Entry != nil && s.Flat == nil {
		r.About = append(r.About, line{v.say("receipt_entered"), v.dateAndTime(s.Entry.At)})
	}
	r.About = append(r.About, line{v.say("receipt_paid_at"), v.dateAndTime(p.At)})

	sum := func(name string, amount, tax money.Amount) {
		r.Sum = append(r.Sum, line{name, p.Currency.Format(amount)})
		if p.TaxName != "" {
			r.Sum = append(r.Sum, line{v.taxName(s, p), p.Currency.Format(tax)})
		}
	}
	sum(v.say("receipt_total"), p.Amount, p.Tax)
	for _, refund := range p.Refunds {
		r.Sum = append(r.Sum, line{v.say("receipt_refund", "Date", v.date(refund.At)), "−" + p.Currency.Format(refund.Amount)})
	}
	if len(p.Refunds) > 0 {
		sum(v.say("receipt_kept"), p.Kept(), p.TaxKept())
	}
	return r
}

// taxName words the tax in the reader's language. The payment's own English stands where the lot's tax has changed since.
func (v *visit) taxName(s stay.Stay, p stay.Payment) string {
	name := p.TaxName
	if tax := v.lot.TaxFor(s); tax != nil && tax.In(p.Amount).Text == name {
		name = v.fees().TaxRate(tax)
	}
	return v.say("receipt_tax", "Tax", name)
}
