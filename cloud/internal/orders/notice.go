package orders

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/boomgate/boomgate/internal/parking/money"
)

const (
	// MaxNoticeSize is the most bytes that a notice may have.
	MaxNoticeSize = 64 << 10
	maxNameLength = 255
)

// Notice is a payment system's word that an order was paid.
type Notice struct {
	ID       string         `json:"id" doc:"The payment system's id for the payment"`
	Order    string         `json:"order"`
	Amount   money.Amount   `json:"amount" doc:"In minor units"`
	Currency money.Currency `json:"currency"`
	PaidAt   time.Time      `json:"paid_at,omitzero" required:"false"`
	// Source is the checkout that told of the payment. It is empty for a notice that came signed or by Kafka.
	Source string `json:"-"`
}

// Reference is that of the paid fact that an honoured notice makes.
func (n Notice) Reference() string { return ReferencePrefix + n.ID }

// ReferencePrefix and a notice's id make its Reference.
const ReferencePrefix = "notice:"

// CheckName reports whether another system's identifier can be stored.
func CheckName(field, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("%s: it is missing", field)
	case len(name) > maxNameLength:
		return fmt.Errorf("%s: it is over the limit of %d bytes", field, maxNameLength)
	// JSON readers put U+FFFD for any bytes that are not UTF-8, which would make different ids the same.
	case strings.ContainsRune(name, utf8.RuneError), strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%s: it holds characters that are not text", field)
	}
	return nil
}

// CheckOptionalName is CheckName for one that may be empty.
func CheckOptionalName(field, name string) error {
	if name == "" {
		return nil
	}
	return CheckName(field, name)
}

// Exception says why a person must look at a payment. It is empty for an ordinary one.
type Exception string

// These free no car.
const (
	UnknownOrder  Exception = "unknown_order"
	WrongCurrency Exception = "wrong_currency"
	Short         Exception = "short"
	// PaidTwice is a second payment of one order.
	PaidTwice Exception = "paid_twice"
	// IDReused is a notice whose id has come before with other terms.
	IDReused Exception = "id_reused"
	// ProviderRefused and ProviderUnreachable are payments that the lot's provider never took.
	ProviderRefused     Exception = "provider_refused"
	ProviderUnreachable Exception = "provider_unreachable"
)

// These are payments for bookings that have no bays. They are refunded without being asked for.
const (
	// BaysGone came after its hold had lapsed, when a bay was taken or no longer sold.
	BaysGone         Exception = "bays_gone"
	BookingCancelled Exception = "booking_cancelled"
)

// Overpaid is honoured: some or all of it is a Surplus.
const Overpaid Exception = "overpaid"

// UnsoldCode is a gate's word that it accepted a pay code, of which no sale is known. No money was taken.
const UnsoldCode Exception = "unsold_code"

// Honoured reports whether a notice with this exception pays its order.
func (e Exception) Honoured() bool { return e == "" || e == Overpaid }

// Refundable reports whether money was surely taken for nothing. A reused id may
// be no second payment, and a provider that never answered may have heard.
func (e Exception) Refundable() bool {
	return e != "" && e != IDReused && e != ProviderUnreachable && e != UnsoldCode
}

// Judge says why a notice that is not a repeat cannot be honoured, if it cannot. Its order is nil if that is
// unknown. Lateness is no fault: the driver has paid what was asked.
func Judge(n Notice, idSeen bool, order *Order) Exception {
	switch {
	case idSeen:
		return IDReused
	case order == nil:
		return UnknownOrder
	case n.Currency != order.Currency:
		return WrongCurrency
	case order.PaidBy != "":
		return PaidTwice
	case n.Amount < order.Amount:
		return Short
	}
	return ""
}
