package ledger

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
)

// within returns the condition that a lot is in a scope, and a query's arguments with the condition's after them.
// The scope is nil where the cloud itself asks.
func within(scope *access.Scope, lot string, args ...any) (string, []any) {
	if scope == nil || scope.AllLots {
		return "1 = 1", args
	}
	places := []string{"NULL"}
	for _, id := range scope.Lots {
		args = append(args, id)
		places = append(places, fmt.Sprintf("$%d", len(args)))
	}
	return lot + " IN (" + strings.Join(places, ", ") + ")", args
}

// StayWithin does not find a stay outside the scope, just as if it did not exist.
func (l *Ledger) StayWithin(ctx context.Context, scope access.Scope, id uuid.UUID) (Stay, error) {
	s, err := l.Stay(ctx, id)
	if err == nil && !scope.Covers(s.Lot) {
		return Stay{}, notFound(string(AStay), id.String())
	}
	return s, err
}

// Thing is a kind of record that has an id of its own, and belongs to a lot.
type Thing string

const (
	AnException Thing = "exception"
	AnOrder     Thing = "order"
	APayment    Thing = "payment"
	ARefund     Thing = "refund"
	AStay       Thing = "stay"
	ASlot       Thing = "slot"
	ABooking    Thing = "booking"
)

var lotQueries = map[Thing]string{
	AStay:    `SELECT lot FROM stays WHERE id = $1`,
	ASlot:    `SELECT lot FROM slots WHERE id = $1`,
	ABooking: `SELECT s.lot FROM bookings b JOIN slots s ON s.id = b.slot WHERE b.id = $1`,
	AnOrder:  `SELECT lot FROM orders WHERE id = $1`,
	ARefund:  `SELECT lot FROM refunds WHERE id = $1`,
	APayment: `SELECT o.lot FROM notices n JOIN orders o ON o.id = n.order_id WHERE n.id = $1 AND n.exception <> 'id_reused'`,
	AnException: `SELECT o.lot FROM notices n JOIN orders o ON o.id = n.order_id WHERE n.key = $1
		UNION ALL SELECT s.lot FROM gate_exceptions e JOIN stays s ON s.id = e.stay WHERE e.key = $1`,
}

// LotOf returns a thing's lot. Outside the scope, the thing is not found, just as if it did not exist.
// What has no lot, such as the payment of an unknown order, is only in the scope of all lots.
func (l *Ledger) LotOf(ctx context.Context, scope access.Scope, thing Thing, id string) (string, error) {
	lot, err := queryOne(ctx, l.hot, column[string], lotQueries[thing], fit(id, 255))
	if lot == nil {
		lot = new(string)
	}
	if err == nil && !scope.Covers(*lot) {
		return "", notFound(string(thing), id)
	}
	return *lot, err
}
