package orders

import (
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// RefundRequest asks for money to be given back, or says that it has been.
type RefundRequest struct {
	Key       string       `json:"key" doc:"The caller's name for this refund. Sending it again gives the same refund"`
	Exception string       `json:"exception,omitempty" format:"uuid" doc:"The key of an exception, in place of payment"`
	Payment   string       `json:"payment,omitempty" doc:"The payment system's id for the payment or, with stay, a payment's reference"`
	Stay      string       `json:"stay,omitempty" format:"uuid"`
	Amount    money.Amount `json:"amount,omitempty" minimum:"1" doc:"In minor units. The default is an exception's refundable_amount, or all that is left of a payment"`
	Typed     string       `json:"amount_text,omitempty" maxLength:"50" doc:"In place of amount: major units as a person writes them, such as 5, 5.50 or ¥5,50"`
	Reason    string       `json:"reason,omitempty" maxLength:"500"`
	Outside   bool         `json:"outside,omitempty" doc:"The money has already been given back another way, and this only records it"`
	TheirID   string       `json:"their_id,omitempty" doc:"With outside: the payment system's id for that refund, if it has one"`
	// Scope is the lots whose refunds Key is looked for among. It is nil where the cloud itself asks.
	Scope *access.Scope `json:"-"`
}

// Check reports whether the request names one payment, in words that can be stored.
func (r RefundRequest) Check() error {
	switch {
	case (r.Exception == "") == (r.Payment == ""), r.Exception != "" && r.Stay != "":
		return errors.New("name what to refund: an exception, a payment, or a stay and one of its payments")
	case r.Amount != 0 && r.Typed != "":
		return errors.New("give amount or amount_text, not both")
	case r.TheirID != "" && !r.Outside:
		return errors.New(`their_id: it is only for a refund with "outside": true`)
	}
	return errors.Join(CheckName("key", r.Key), CheckOptionalName("payment", r.Payment), CheckOptionalName("their_id", r.TheirID))
}

// ErrAmount is an amount_text that cannot be read.
var ErrAmount = errors.New("the amount cannot be read")

// AmountIn is what the request asks for in the payment's currency, or 0 if it leaves that open.
func (r RefundRequest) AmountIn(currency money.Currency) (money.Amount, error) {
	if r.Typed == "" {
		return r.Amount, nil
	}
	amount, err := sheet.ParseAmount(strings.TrimSpace(r.Typed), currency, "")
	if err == nil && amount <= 0 {
		err = errors.New("a refund must be of more than nothing")
	}
	return amount, err
}

// RefundState is how far a refund has come.
type RefundState string

const (
	Pending   RefundState = "pending"
	Succeeded RefundState = "succeeded"
	Failed    RefundState = "failed"
	// Returned is a refund that succeeded, and that the bank then sent back. The books still count it.
	Returned RefundState = "returned"
)

// Refund is stored before any money moves.
type Refund struct {
	ID       string         `json:"id"`
	Key      string         `json:"key"`
	Payment  string         `json:"payment" doc:"The payment system's id, or the reference of a payment at a gate"`
	Order    string         `json:"order,omitempty"`
	Lot      string         `json:"lot,omitempty"`
	Stay     uuid.UUID      `json:"stay,omitzero"`
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	Reason   string         `json:"reason,omitempty"`
	By       string         `json:"by,omitempty" doc:"The account or token that asked for it"`
	Driver   string         `json:"checkout,omitempty" doc:"The checkout that makes it. There is none for a refund made outside"`
	Outcome
	RequestedAt time.Time `json:"requested_at"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
	Note        string    `json:"note,omitempty" doc:"Why its failure needs no more attention"`
	// Notice is the key of the notice, for an online payment.
	Notice string `json:"-"`
}

// Outcome is a payment system's word on a refund.
type Outcome struct {
	State   RefundState `json:"state" enum:"pending,succeeded,failed,returned"`
	TheirID string      `json:"their_id,omitempty" doc:"The payment system's id for the refund"`
	Failure string      `json:"failure,omitempty"`
}

// After returns the state that follows a payment system's word. An ended refund never starts again.
func (s RefundState) After(word RefundState) RefundState {
	switch {
	case s == Pending:
		return word
	case s == Succeeded && word == Failed:
		return Returned
	}
	return s
}
