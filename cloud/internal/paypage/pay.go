package paypage

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/internal/parking/money"
)

var errFeeChanged = errors.New("the fee is not the one that was shown")

// pay sends the driver to the checkout, but only for the amount that their page showed.
func (v *visit) pay() error {
	s, err := v.stay(v.R.PathValue("stay"))
	if err != nil {
		return err
	}
	f, err := v.feeOf(s)
	switch {
	case err != nil:
		return err
	case f.due == 0, !v.TakesPayment():
		return v.Redirect(v.stayPath(s.ID))
	case v.posted("amount") != strconv.FormatInt(int64(f.due), 10):
		return v.refuse(s, errFeeChanged)
	}
	address, err := v.begin(s, f.due)
	if err != nil {
		return v.refuse(s, err)
	}
	return v.Redirect(address)
}

func (v *visit) begin(s ledger.Stay, shown money.Amount) (address string, err error) {
	var order orders.Order
	if s.PricedElsewhere() {
		order, err = v.Providers.Order(v.Ctx, s)
	} else {
		order, err = v.Ledger.OrderFor(v.Ctx, s.ID)
	}
	if err != nil {
		return "", err
	}
	// It is masked even for a phone that knows the plate, since the next to come may not.
	return v.checkOut(order, shown, v.Say("checkout_title", "Lot", v.Lot.Name, "Plate", v.spell(s.Plate, mask)))
}

func (v *visit) checkOut(order orders.Order, shown money.Amount, title string) (address string, err error) {
	if order.Amount != shown {
		return "", errFeeChanged
	}
	address, err = v.CheckOut(order, title, v.Path("order", order.ID))
	if err == nil {
		v.Remember(orderCookie, order.ID)
	}
	return address, err
}

// refuse shows the stay as it now stands, and why the driver was not sent on.
func (v *visit) refuse(s ledger.Stay, cause error) error {
	status, why, err := v.refusal(cause)
	if err == nil {
		s, err = v.Ledger.Stay(v.Ctx, s.ID)
	}
	if err != nil {
		return err
	}
	return v.offer(status, s, why)
}

// refusal words a cause, or gives it back if it is none that a driver is told of.
func (v *visit) refusal(cause error) (status int, why phone.Note, err error) {
	status, why = http.StatusConflict, v.Note(phone.Caution, "fee_changed")
	switch {
	case errors.Is(cause, errFeeChanged), errors.Is(cause, checkout.ErrOver), errors.Is(cause, ledger.ErrConflict), errors.Is(cause, provider.ErrNotPayable):
	case errors.Is(cause, checkout.ErrAmount):
		status, why = phone.AmountRefused, v.Note(phone.Trouble, "amount_refused")
	case errors.Is(cause, checkout.ErrUnavailable), errors.Is(cause, provider.ErrUnavailable):
		v.Log.Warn("a driver could not be sent to pay", "lot", v.Lot.ID, "error", cause)
		status, why = http.StatusServiceUnavailable, v.Note(phone.Trouble, "checkout_down")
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
	return v.Ledger.Order(v.Ctx, id)
}

// testOrder finds the order of the test checkout's page, which does not exist beside a real checkout.
func (v *visit) testOrder() (orders.Order, error) {
	if !v.Testing() {
		return orders.Order{}, ledger.ErrNotFound
	}
	order, err := v.order(v.R.PathValue("leaf"))
	if err == nil {
		v.Lot, err = v.Ledger.Lot(v.Ctx, order.Lot)
	}
	return order, err
}

func (v *visit) showTest() error {
	order, err := v.testOrder()
	if err != nil {
		return err
	}
	if order.PaidBy != "" {
		return v.Redirect(v.Path("order", order.ID))
	}
	view := struct{ Amount, Cancel string }{order.Currency.Format(order.Amount), v.Path("order", order.ID) + "?" + phone.Cancelled}
	return phone.Render(v.Visit, http.StatusOK, "test", view)
}

func (v *visit) payTest() error {
	order, err := v.testOrder()
	if err == nil {
		err = v.Checkout.PayTest(v.Ctx, order.ID)
	}
	if err != nil && !errors.Is(err, checkout.ErrOver) {
		return err
	}
	return v.Redirect(v.Path("order", order.ID))
}
