package ledger

import (
	"context"
	"errors"
	"strings"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// PayCodeKey returns the key of a registered gate. It follows the key that the gate is enrolled with, if any,
// so a stolen gate's is of no use against the computer that takes its place.
func (l *Ledger) PayCodeKey(ctx context.Context, gate Gate) (paycode.Key, error) {
	identity, err := queryOne(ctx, l.hot, column[string], `SELECT COALESCE((SELECT MAX(key) FROM certificates
		WHERE role = 'gate' AND name = g.id AND lot = g.lot AND revoked_at = 0), '') FROM gates g WHERE g.id = $1 AND g.lot = $2`, gate.ID, gate.Lot)
	if identity == nil {
		return paycode.Key{}, orNotFound(err, "gate", gate.ID)
	}
	return paycode.KeyOf(l.key, gate.Lot, gate.ID, *identity), nil
}

// StayOfTicket returns a ticket's stay, which is unlisted if the cloud has not heard of it.
func (l *Ledger) StayOfTicket(ctx context.Context, lot string, ticket paycode.Ticket) (Stay, error) {
	s, _, err := stayOfTicket(ctx, l.db, lot, ticket)
	return s, err
}

func stayOfTicket(ctx context.Context, from source, lot string, ticket paycode.Ticket) (s Stay, stored bool, err error) {
	switch s, err = stayByID(ctx, from, ticket.Stay); {
	case errors.Is(err, ErrNotFound) && ticket.Stay.Version() != derivedVersion:
		return Stay{Stay: stay.Stay{ID: ticket.Stay, Currency: ticket.Currency}, Lot: lot}, false, nil
	case err == nil && s.Lot != lot:
		return Stay{}, false, notFound("stay", ticket.Stay.String())
	}
	return s, err == nil, err
}

// OrderForTicket returns the order that buys the code of a ticket whose signature has been checked. It returns nil
// where the stay has the ticket's payment already, or now has one of nothing, because the driver had paid otherwise.
func (l *Ledger) OrderForTicket(ctx context.Context, lotID string, ticket paycode.Ticket) (*orders.Order, error) {
	return writeFor(ctx, l, func(t *tx) (*orders.Order, error) {
		lot, err := t.lot(lotID)
		if err != nil {
			return nil, err
		}
		s, stored, err := stayOfTicket(t.ctx, t, lotID, ticket)
		if err != nil || s.Payment(ticket.Reference()) != nil {
			return nil, err
		}
		now := t.now()
		if orders.PriceOf(ticket, s.Stay, now) == 0 {
			free := fact.Paid{Reference: ticket.Reference(), Method: fact.Online, Currency: ticket.Currency, LeaveBy: fact.NoLeave}
			return nil, t.author(lot, s.Stay, now, "", free)
		}
		last, err := lastOrder(t.ctx, t, s.ID)
		if err == nil && !stored {
			err = t.saveStay(lot, s.Stay)
		}
		if err != nil {
			return nil, err
		}
		order := orders.ForTicket(lotID, ticket, s.Stay, last, now)
		return &order, t.storeOrder(order)
	})
}

// TicketOrder returns the paid order of a ticket, or nil.
func (l *Ledger) TicketOrder(ctx context.Context, ticket paycode.Ticket) (*orders.Order, error) {
	return paidOrder(ctx, l.db, stay.Stay{ID: ticket.Stay}, ticket.Reference())
}

func paidOrder(ctx context.Context, from source, s stay.Stay, reference string) (*orders.Order, error) {
	return queryOne(ctx, from, scanOrder, selectOrders+` WHERE stay = $1 AND reference = $2 AND paid_by <> ''`, s.ID.String(), reference)
}

// soldAlready reports whether an order's ticket has been had through another, or for nothing.
// The paid fact alone does not show that: a gate may have handed a restored cloud this very order's.
func (t *tx) soldAlready(order orders.Order, s stay.Stay) (bool, error) {
	if order.Reference == "" {
		return false, nil
	}
	if p := s.Payment(order.Reference); p != nil && p.Amount == 0 {
		return true, nil
	}
	other, err := paidOrder(t.ctx, t, s, order.Reference)
	return other != nil, err
}

// noticeIDOf returns the id of the notice that made an online payment, or "" if none did.
func (t *tx) noticeIDOf(s stay.Stay, p stay.Payment) (string, error) {
	if id, plain := strings.CutPrefix(p.Reference, orders.ReferencePrefix); plain {
		return id, nil
	}
	order, err := paidOrder(t.ctx, t, s, p.Reference)
	if order == nil {
		return "", err
	}
	return order.PaidBy, nil
}

// answerCode comes before a payment's fact is added. A gate's word on a code that was not sold is disowned first,
// so that it is never in the books, and listed for a person. A sale that turns up later takes it off the list.
func (t *tx) answerCode(lot *heldLot, f fact.Fact) error {
	paid, is := f.Body.(fact.Paid)
	if !is || !strings.HasPrefix(paid.Reference, paycode.ReferencePrefix) {
		return nil
	}
	if paid.Method == fact.Online {
		return t.exec(`DELETE FROM gate_exceptions WHERE stay = $1 AND reference = $2 AND method = 'pay_code'`, f.Stay.String(), paid.Reference)
	}
	s, err := stayByID(t.ctx, t, f.Stay)
	if err != nil && !errors.Is(err, ErrNotFound) || s.Payment(paid.Reference) != nil {
		return err
	}
	if err := t.authorAs(lot, fact.Header{Stay: f.Stay, At: t.now()}, fact.Disowned{Reference: paid.Reference}, fact.Personal{}); err != nil {
		return err
	}
	return t.exec(`INSERT INTO gate_exceptions VALUES ($1, $2, $3, 'pay_code', $4, $5, $6, $7, 0, 0, '', '', (SELECT lot FROM stays WHERE id = $2)) ON CONFLICT DO NOTHING`,
		ids.New().String(), f.Stay.String(), paid.Reference, int64(paid.Amount), label(string(paid.Currency)), nanos(f.At), nanos(t.now()))
}

// misnamesCode keeps tickets' references and the method of pay codes to each other.
func misnamesCode(f fact.Fact, paid fact.Paid) error {
	ticket, named := paycode.OfReference(paid.Reference)
	switch {
	case paid.Method == fact.PayCode && (!named || ticket.Stay != f.Stay || ticket.Reference() != paid.Reference || config.CheckID(ticket.Gate) != nil):
		return errors.New("it is a pay code whose reference is no ticket of its stay")
	case paid.Method != fact.PayCode && paid.Method != fact.Online && strings.HasPrefix(paid.Reference, paycode.ReferencePrefix):
		return errors.New("it has the reference of a pay code")
	}
	return nil
}
