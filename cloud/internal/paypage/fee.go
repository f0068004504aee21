package paypage

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// fee is what a driver is asked for.
type fee struct {
	due   money.Amount
	lines []phone.Line
	// parked is the time that the lines are for, or 0.
	parked time.Duration
	// standing says why nothing is due, or why it is due again.
	standing *phone.Note
}

// feeOf gives the amount that an order would now have, and makes none.
func (v *visit) feeOf(s ledger.Stay) (fee, error) {
	last, err := v.Ledger.LastOrder(v.Ctx, s.ID)
	if err != nil {
		return fee{}, err
	}
	if s.PricedElsewhere() {
		return v.providersFee(s, last)
	}
	bill, err := s.Bill(v.Now)
	if errors.Is(err, stay.ErrUnpriced) {
		return fee{standing: new(v.Note(phone.Caution, "fee_unknown"))}, nil
	}
	var f fee
	if order, err := orders.For(s.Lot, s.Stay, bill.Quote, last, v.Now); err == nil {
		f.due = order.Amount
	}
	f.lines, f.standing = v.explain(s.Stay, bill, f.due), v.standing(s.Stay, bill)
	if s.Entry != nil && s.Flat == nil {
		// A started minute counts, as a started hour does in the lines.
		f.parked = (bill.Until.Sub(s.Entry.At) + time.Minute - 1).Truncate(time.Minute)
	}
	return f, err
}

func (v *visit) standing(s stay.Stay, b stay.Bill) *phone.Note {
	switch {
	case s.Exit != nil:
		return new(v.Note(phone.Caution, "debt"))
	case b.Amount > 0 && !s.LeaveBy.IsZero():
		return new(v.Note(phone.Caution, "top_up", "Time", v.When(s.LeaveBy)))
	case b.Amount > 0 && s.Paid > 0:
		return new(v.Note(phone.Caution, "part_paid"))
	case b.Amount > 0:
		return nil
	case v.Now.Before(s.LeaveBy):
		return new(v.leaveBy(s))
	case b.Fee == 0 && b.ByBooking() && b.Discounted == 0:
		return new(v.Note(phone.Good, "on_booking"))
	case b.Fee == 0 && b.Covered > 0 && b.Discounted == 0:
		return new(v.Note(phone.Good, "pass"))
	}
	return new(v.Note(phone.Good, "nothing_due"))
}

func (v *visit) leaveBy(s stay.Stay) phone.Note {
	return v.Note(phone.Good, "leave_by", "Time", v.When(s.LeaveBy))
}

func (v *visit) providersFee(s ledger.Stay, last *orders.Order) (fee, error) {
	if last != nil && !last.Draft() && last.Open(s.Stay, v.Now) {
		return fee{due: last.Amount}, nil
	}
	if telling, err := v.tellingProvider(s.Stay); err != nil || telling {
		return fee{standing: new(v.Note(phone.Good, "telling_provider"))}, err
	}
	quote, err := v.Providers.Quote(v.Ctx, s)
	switch {
	case errors.Is(err, provider.ErrNotPayable):
		return fee{standing: new(v.Note(phone.Caution, "not_payable"))}, nil
	case errors.Is(err, provider.ErrUnavailable):
		v.Log.Warn("a driver was shown no fee", "lot", s.Lot, "error", err)
		return fee{standing: new(v.Note(phone.Caution, "fee_unknown"))}, nil
	case quote.Amount > 0:
		return fee{due: quote.Amount}, err
	}
	return fee{standing: v.standing(s.Stay, stay.Bill{})}, err
}

// tellingProvider reports whether the stay has a payment that its provider has yet to take.
func (v *visit) tellingProvider(s stay.Stay) (bool, error) {
	if !s.PricedElsewhere() {
		return false, nil
	}
	owed, err := v.Ledger.OwedAbout(v.Ctx, s.ID.String())
	return slices.ContainsFunc(owed, func(d ledger.Delivery) bool { return d.Destination.IsProvider() }), err
}

type stayView struct {
	Car   carView
	Notes []phone.Note
	Lines []phone.Line
	// Due is empty where nothing is. Amount is the same in minor units, and 0 where it cannot be paid here.
	Due    string
	Amount money.Amount
	// Order is the page of a payment that this phone began.
	Order string
	Debts []carView
}

func (v *visit) showStay() error {
	s, err := v.stay(v.R.PathValue("stay"))
	if errors.Is(err, ledger.ErrNotFound) {
		// A lane's display can know of a stay before the cloud does.
		return v.Tell(http.StatusNotFound, v.Note(phone.Caution, "stay_unknown"))
	} else if err != nil {
		return err
	}
	return v.offer(http.StatusOK, s)
}

// offer shows a stay with its fee, below any news.
func (v *visit) offer(status int, s ledger.Stay, news ...phone.Note) error {
	f, err := v.feeOf(s)
	if err != nil {
		return err
	}
	view := stayView{Notes: news}
	if order, err := v.order(v.Recall(orderCookie)); err == nil && order.Stay == s.ID {
		view.Order = v.Path("order", order.ID)
	}
	if f.due == 0 && s.Exit != nil {
		// Whose visit it was, and when, is nobody's business any more.
		view.Notes = []phone.Note{v.Note(phone.Good, "visit_over")}
		return phone.Render(v.Visit, status, "stay", view)
	}
	view.Car, view.Lines = v.car(s.Stay), f.lines
	if f.parked > 0 {
		view.Car.Parked = v.Say("parked_for", "Length", v.fees().Span(f.parked))
	}
	if f.standing != nil {
		view.Notes = append(view.Notes, *f.standing)
	}
	if f.due > 0 {
		switch view.Due = s.Currency.Format(f.due); {
		case !v.TakesPayment():
			v.WarnOfPayURL()
			view.Notes = append(view.Notes, v.Note(phone.Caution, "no_checkout"))
		case status != phone.AmountRefused:
			view.Amount = f.due
		}
	}
	if view.Debts, err = v.otherDebts(s.Stay); err != nil {
		return err
	}
	return phone.Render(v.Visit, status, "stay", view)
}

func (v *visit) otherDebts(s stay.Stay) (debts []carView, err error) {
	// A stay code comes round again, for another car.
	if s.Plate == "" || s.Plate.CodeDigits() != "" {
		return nil, nil
	}
	payable, err := v.Ledger.Payable(v.Ctx, v.Lot.ID, s.Plate)
	for _, other := range payable {
		if other.ID != s.ID && !inside(other) {
			debts = append(debts, v.car(other))
		}
	}
	return debts, err
}
