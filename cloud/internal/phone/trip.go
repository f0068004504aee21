package phone

import (
	"net/http"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// Cancelled is the query by which a checkout says that the driver turned back. It changes only words, since anyone can write it.
const Cancelled = "cancelled"

// Returned is the query by which a booking's page is told that the driver is back from the checkout.
const Returned = "returned"

// AmountRefused is the status of a refusal that another tap would only repeat.
const AmountRefused = http.StatusUnprocessableEntity

// Testing reports whether the checkout is the one that takes no money.
func (s *Site) Testing() bool { return s.Checkout != nil && s.Checkout.IsTest() }

// TakesPayment needs the lot's pay_url for the way back from a real checkout. The request's own Host
// would not do: all who pay one order share its checkout, so a stranger could choose where the driver lands.
func (v *Visit) TakesPayment() bool { return v.Testing() || v.Checkout != nil && v.Lot.PayURL != "" }

// WarnOfPayURL tells the operator why a driver is turned away from a checkout that is there, once for each lot file.
func (v *Visit) WarnOfPayURL() {
	if v.Checkout == nil {
		return
	}
	if version, _ := v.warned.Swap(v.Lot.ID, v.Lot.Version); version != v.Lot.Version {
		v.Log.Warn("drivers cannot pay by phone, because the lot file has no pay_url; set it to the pay page's public address", "lot", v.Lot.ID)
	}
}

// CheckOut returns where the driver pays an order. From there they come to the path back, paid or not.
func (v *Visit) CheckOut(order orders.Order, title, back string) (address string, err error) {
	return v.Checkout.Begin(v.Ctx, order, checkout.Trip{ReturnURL: v.Lot.PayURL + back, Language: string(v.Language()), Title: title})
}

// AskCheckout spares a driver who is back before the notice the wait for it.
func (v *Visit) AskCheckout(orderID string) {
	if v.Checkout == nil {
		return
	}
	if err := v.Checkout.Refresh(v.Ctx, orderID); err != nil {
		v.Log.Debug("the payment system was asked about an order in vain", "error", err)
	}
}

// AwaitNews has the page fetch itself again in a moment.
func (v *Visit) AwaitNews() { v.W.Header().Set("Refresh", "3") }
