package paypage

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strconv"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/web"
)

// ticket is what an offline gate's display has led a phone to.
type ticket struct {
	paycode.Ticket
	key  paycode.Key
	stay stay.Stay
	// price is that of the open order, or of the one that would be made.
	price money.Amount
}

type ticketView struct {
	Notes []phone.Note
	Code  *codeView
	// Path takes the form. It is empty where there is nothing to tap.
	Path  string
	Lines []phone.Line
	// Due is empty where the code costs nothing. Amount is the same in minor units.
	Due    string
	Amount money.Amount
}

// codeView is a pay code, for a person and for a scanner.
type codeView struct {
	Digits string
	QR     template.HTML
}

func inTicket(handle func(*visit, ticket) error) func(*visit) error {
	return inLot(func(v *visit) error {
		t, err := v.ticket()
		switch {
		case errors.Is(err, paycode.ErrLaterTicket):
			return v.Tell(http.StatusNotFound, v.Note(phone.Caution, "ticket_later"))
		case errors.Is(err, paycode.ErrTicket) || errors.Is(err, ledger.ErrNotFound):
			return v.Tell(http.StatusNotFound, v.Note(phone.Caution, "ticket_unknown"))
		case err != nil:
			return err
		}
		return handle(v, t)
	})
}

func (v *visit) ticket() (t ticket, err error) {
	gate := v.R.PathValue("gate")
	if config.CheckID(gate) != nil {
		return t, paycode.ErrTicket
	}
	if t.key, err = v.Ledger.PayCodeKey(v.Ctx, ledger.Gate{ID: gate, Lot: v.Lot.ID}); err != nil {
		return t, err
	}
	if t.Ticket, err = t.key.Open(gate, v.R.PathValue("ticket")); err != nil {
		return t, err
	}
	s, err := v.Ledger.StayOfTicket(v.Ctx, v.Lot.ID, t.Ticket)
	if err != nil {
		return t, err
	}
	last, err := v.Ledger.LastOrder(v.Ctx, s.ID)
	t.stay, t.price = s.Stay, orders.ForTicket(v.Lot.ID, t.Ticket, s.Stay, last, v.Now).Amount
	return t, err
}

// sold reports whether the ticket has had its payment, and over whether it needs none.
func (t ticket) sold() bool { return t.stay.Payment(t.Reference()) != nil }
func (t ticket) over() bool { return t.price == 0 && t.stay.Exit != nil }

func (v *visit) showTicket(t ticket) error {
	order, err := v.Ledger.TicketOrder(v.Ctx, t.Ticket)
	if err != nil {
		return err
	}
	if order != nil {
		return v.Redirect(v.Path("order", order.ID))
	}
	return v.offerTicket(http.StatusOK, t)
}

func (v *visit) offerTicket(status int, t ticket, news ...phone.Note) (err error) {
	view := ticketView{Notes: news, Path: t.key.Path(v.Lot.ID, t.Ticket), Amount: t.price}
	if view.Code, err = t.code(); err != nil {
		return err
	}
	switch {
	case view.Code != nil:
		view.Notes, view.Path = []phone.Note{v.Note(phone.Good, "code_ready")}, ""
	case t.sold(), t.over():
		view.Notes, view.Path = []phone.Note{v.Note(phone.Good, "ticket_done")}, ""
	case t.price == 0:
		view.Notes = append(view.Notes, v.Note(phone.Good, "ticket_covered"))
	case !v.TakesPayment():
		view.Notes, view.Path = []phone.Note{v.Note(phone.Caution, "no_checkout")}, ""
	case status == phone.AmountRefused:
		view.Path = ""
	default:
		view.Notes, view.Due = append(view.Notes, v.Note(phone.Caution, "gate_offline")), t.Currency.Format(t.price)
		view.Lines = []phone.Line{{Name: v.Say("fee_at_barrier"), Value: t.Currency.Format(t.Amount)}}
		if t.price < t.Amount {
			view.Lines = append(view.Lines, phone.Line{Name: v.Say("unknown_at_barrier"), Value: "−" + t.Currency.Format(t.Amount-t.price)})
		}
	}
	return phone.Render(v.Visit, status, "ticket", view)
}

// code is nil unless the ticket is paid for, and its car may still need it.
func (t ticket) code() (*codeView, error) {
	p := t.stay.Payment(t.Reference())
	if p == nil || p.Amount > 0 && p.Kept() == 0 || t.stay.Exit != nil || slices.Contains(t.stay.Redeemed, p.Reference) {
		return nil, nil
	}
	code := t.key.Code(t.Ticket)
	qr, err := web.QR(string(code))
	return &codeView{Digits: code.Spaced(), QR: qr}, err
}

// payTicket is pay, for a ticket.
func (v *visit) payTicket(t ticket) error {
	back := t.key.Path(v.Lot.ID, t.Ticket)
	if t.sold() || t.over() || t.price > 0 && !v.TakesPayment() {
		return v.Redirect(back)
	}
	address, err := v.beginTicket(t)
	if err == nil {
		return v.Redirect(cmp.Or(address, back))
	}
	status, why, err := v.refusal(err)
	if err == nil {
		t, err = v.ticket()
	}
	if err != nil {
		return err
	}
	return v.offerTicket(status, t, why)
}

// beginTicket gives no address where there is nothing to pay.
func (v *visit) beginTicket(t ticket) (address string, err error) {
	if v.posted("amount") != strconv.FormatInt(int64(t.price), 10) {
		return "", errFeeChanged
	}
	order, err := v.Ledger.OrderForTicket(v.Ctx, v.Lot.ID, t.Ticket)
	if order == nil || err != nil {
		return "", err
	}
	return v.checkOut(*order, t.price, v.Say("ticket_title", "Lot", v.Lot.Name))
}

// addTicket gives the page of a ticket's order its code, and leads back to the ticket until that is paid.
func (v *visit) addTicket(view *orderView, order orders.Order, s stay.Stay) (err error) {
	t := ticket{stay: s}
	var named bool
	if t.Ticket, named = paycode.OfReference(order.Reference); !named {
		return nil
	}
	if t.key, err = v.Ledger.PayCodeKey(v.Ctx, ledger.Gate{ID: t.Gate, Lot: order.Lot}); errors.Is(err, ledger.ErrNotFound) {
		return nil // The receipt outlives the gate.
	} else if err != nil {
		return err
	}
	if view.Receipt == nil {
		view.Stay = t.key.Path(order.Lot, t.Ticket)
		return nil
	}
	if view.Code, err = t.code(); view.Code != nil {
		view.Notes[0], view.Stay = v.Note(phone.Good, "code_ready"), ""
	}
	return err
}
