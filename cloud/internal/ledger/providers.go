package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

var errOvertaken = errors.New("the stay changed while its order was being made; ask again")

// Report stores a fact that a lot's provider has told of. Telling it again changes nothing.
func (l *Ledger) Report(ctx context.Context, f fact.Fact) error {
	return l.write(ctx, func(t *tx) error {
		lot, err := t.lot(f.Lot)
		if err != nil {
			return err
		}
		fault, err := t.receive(lot, f, "")
		if fault != nil {
			return conflict(fault)
		}
		return err
	})
}

// LastOrder returns a stay's latest order, which may be a draft, or nil.
func (l *Ledger) LastOrder(ctx context.Context, stay uuid.UUID) (*orders.Order, error) {
	return lastOrder(ctx, l.db, stay)
}

// Draft returns the order for a provider's quote, which was asked for when the stay stood as seen.
func (l *Ledger) Draft(ctx context.Context, seen Stay, quote tariff.Quote) (orders.Order, error) {
	return writeFor(ctx, l, func(t *tx) (orders.Order, error) {
		s, err := stayByID(t.ctx, t, seen.ID)
		if err != nil {
			return orders.Order{}, err
		}
		if s.Paid != seen.Paid {
			return orders.Order{}, conflict(errOvertaken)
		}
		return t.orderFor(s, quote)
	})
}

// Activate makes a draft payable, unless a later one has taken its place.
func (l *Ledger) Activate(ctx context.Context, draft orders.Order, theirOrder string) (orders.Order, error) {
	return writeFor(ctx, l, func(t *tx) (orders.Order, error) {
		s, err := stayByID(t.ctx, t, draft.Stay)
		if err != nil {
			return draft, err
		}
		last, err := lastOrder(t.ctx, t, draft.Stay)
		if err != nil {
			return draft, err
		}
		if last == nil || last.ID != draft.ID || !last.Open(s.Stay, t.now()) {
			return draft, conflict(errOvertaken)
		}
		last.TheirOrder = cmp.Or(last.TheirOrder, theirOrder)
		return *last, t.exec(`UPDATE orders SET their_order = $2 WHERE id = $1`, last.ID, last.TheirOrder)
	})
}

func (t *tx) tellProvider(noticeKey uuid.UUID, n orders.Notice, order orders.Order, s stay.Stay) error {
	payload, err := json.Marshal(events.ProviderNotice{
		ID: n.ID, Order: order.ID, TheirOrder: order.TheirOrder, Lot: order.Lot, ProviderStay: s.ProviderStay,
		Amount: order.Amount, Currency: order.Currency, PaidAt: cmp.Or(n.PaidAt, t.now()).UTC(),
	})
	if err == nil {
		_, err = t.owe(Delivery{
			Destination: ProviderName(order.Provider), Subject: s.ID.String(),
			MessageID: noticeKey.String(), Payload: payload, Notice: noticeKey.String(),
		})
	}
	return err
}
