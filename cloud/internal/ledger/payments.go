package ledger

import (
	"context"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// OrderPayment is what has come of an order, as its driver may be told.
type OrderPayment struct {
	// Paid says that a payment was honoured, and Reference is then that of its paid fact.
	Paid      bool
	Reference string
	// Exception is that of the order's latest payment that has one.
	Exception orders.Exception
	// ToRefund is money that bought no parking and has not been given back yet, and Refunded what has.
	ToRefund, Refunded money.Amount
}

// PaymentOf gives the zero value for an order that no notice has named.
func (l *Ledger) PaymentOf(ctx context.Context, orderID string) (p OrderPayment, err error) {
	order, err := orderByID(ctx, l.db, orderID)
	if order == nil {
		return p, err
	}
	notices, err := queryAll(ctx, l.db, scanNotice, selectNotices+` WHERE order_id = $1 ORDER BY key`, orderID)
	for _, n := range notices {
		if n.Exception.Honoured() {
			p.Paid, p.Reference = true, order.ReferenceOf(n.Notice)
		}
		if n.Exception != "" {
			p.Exception = n.Exception
		}
		p.ToRefund += n.ToRefund + n.Refunding
		p.Refunded += n.Refunded
	}
	return p, err
}
