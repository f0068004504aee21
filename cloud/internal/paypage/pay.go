package paypage

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/internal/parking/money"
)

func (p *pages) testing() bool { return p.Checkout != nil && p.Checkout.IsTest() }

// takesPayment needs the lot's pay_url for the way back from a real checkout. The request's own Host
// would not do: all who pay one order share its checkout, so a stranger could choose where the driver lands.
func (v *visit) takesPayment() bool { return v.testing() || v.Checkout != nil && v.lot.PayURL != "" }

// warnOfPayURL tells the operator why a driver is turned away from a checkout that is there, once for each lot file.
func (v *visit) warnOfPayURL() {
	if v.Checkout == nil {
		return
	}
	if version, _ := v.warned.Swap(v.lot.ID, v.lot.Version); version != v.lot.Version {
		v.Log.Warn("drivers cannot pay by phone, because the lot file has no pay_url; set it to the pay page's public address", "lot", v.lot.ID)
	}
}

// amountRefused is the status of a refusal that another tap would only repeat.
const amountRefused = http.StatusUnprocessableEntity

var errFeeChanged = errors.New("the fee is not the one that was shown")

// pay sends the driver to the checkout, but only for the amount that their page showed.
func (v *visit) pay() error {
	s, err := v.stay(v.r.PathValue("stay"))
	if err != nil {
		return err
	}
	f, err := v.feeOf(s)
	switch {
	case err != nil:
		return err
	case f.due == 0, !v.takesPayment():
		return v.redirect(v.stayPath(s.ID))
	case v.posted("amount") != strconv.FormatInt(int64(f.due), 10):
		return v.refuse(s, errFeeChanged)
	}
	address, err := v.begin(s, f.due)
	if err != nil {
		return v.refuse(s, err)
	}
	return v.redirect(address)
}

func (v *visit) begin(s ledger.Stay, shown money.Amount) (address string, err error) {
	var order orders.Order
	if s.PricedElsewhere() {
		order, err = v.Providers.Order(v.ctx, s)
	} else {
		order, err = v.Ledger.OrderFor(v.ctx, s.ID)
	}
	if err != nil {
		return "", err
	}
	// It is masked even for a phone that knows the plate, since the next to come may not.
	return v.checkOut(order, shown, v.say("checkout_title", "Lot", v.lot.Name, "Plate", v.spell(s.Plate, mask)))
}

func (v *visit) checkOut(order orders.Order, shown money.Amount, title string) (address string, err error) {
	if order.Amount != shown {
		return "", errFeeChanged
	}
	address, err = v.Checkout.Begin(v.ctx, order, checkout.Trip{
		ReturnURL: v.lot.PayURL + v.path("order", order.ID), Language: string(v.language()), Title: title,
	})
	if err == nil {
		v.remember(orderCookie, order.ID)
	}
	return address, err
}

// refuse shows the stay as it now stands, and why the driver was not sent on.
func (v *visit) refuse(s ledger.Stay, cause error) error {
	status, why, err := v.refusal(cause)
	if err == nil {
		s, err = v.Ledger.Stay(v.ctx, s.ID)
	}
	if err != nil {
		return err
	}
	return v.offer(status, s, why)
}

// refusal words a cause, or gives it back if it is none that a driver is told of.
func (v *visit) refusal(cause error) (status int, why note, err error) {
	status, why = http.StatusConflict, v.note(caution, "fee_changed")
	switch {
	case errors.Is(cause, errFeeChanged), errors.Is(cause, checkout.ErrOver), errors.Is(cause, ledger.ErrConflict), errors.Is(cause, provider.ErrNotPayable):
	case errors.Is(cause, checkout.ErrAmount):
		status, why = amountRefused, v.note(trouble, "amount_refused")
	case errors.Is(cause, checkout.ErrUnavailable), errors.Is(cause, provider.ErrUnavailable):
		v.Log.Warn("a driver could not be sent to pay", "lot", v.lot.ID, "error", cause)
		status, why = http.StatusServiceUnavailable, v.note(trouble, "checkout_down")
	default:
		err = cause
	}
	return status, why, err
}

var orderID = regexp.MustCompile(`^[A-Za-z0-9]{1,64}$`)

func (v *visit) order(id string) (orders.Order, error) {
	if !orderID.MatchString(id) {
		return orders.Order{}, ledger.ErrNotFound
	}
	return v.Ledger.Order(v.ctx, id)
}

// testOrder finds the order of the test checkout's page, which does not exist beside a real checkout.
func (v *visit) testOrder() (orders.Order, error) {
	if !v.testing() {
		return orders.Order{}, ledger.ErrNotFound
	}
	order, err := v.order(v.r.PathValue("leaf"))
	if err == nil {
		v.lot, err = v.Ledger.Lot(v.ctx, order.Lot)
	}
	return order, err
}

func (v *visit) showTest() error {
	order, err := v.testOrder()
	if err != nil {
		return err
	}
	if order.PaidBy != "" {
		return v.redirect(v.path("order", order.ID))
	}
	view := struct{ Amount, Cancel string }{order.Currency.Format(order.Amount), v.path("order", order.ID) + "?" + cancelled}
	return render(v, http.StatusOK, "test", view)
}

func (v *visit) payTest() error {
	order, err := v.testOrder()
	if err == nil {
		err = v.Checkout.PayTest(v.ctx, order.ID)
	}
	if err != nil && !errors.Is(err, checkout.ErrOver) {
		return err
	}
	return v.redirect(v.path("order", order.ID))
}
