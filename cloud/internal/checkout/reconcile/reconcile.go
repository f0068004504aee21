package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

const day = 24 * time.Hour

// Reconciler is safe for concurrent use.
type Reconciler struct {
	Ledger *ledger.Ledger
	// Checkout is nil where none is configured.
	Checkout *checkout.Service
}

// Source is that of the payments which a statement is taken to be of, unless its sender says otherwise.
func (r Reconciler) Source() string {
	if r.Checkout == nil {
		return ""
	}
	return r.Checkout.System.Source()
}

// Scope says which of the ledger's payments a statement must list. Lot is empty for all lots.
type Scope struct {
	Period
	Source, Lot string
}

// WithStatement compares every line of an uploaded statement, whenever it was made.
func (r Reconciler) WithStatement(ctx context.Context, scope Scope, statement Statement) (Result, error) {
	p, err := r.pair(ctx, scope, statement.Lines)
	if err != nil {
		return Result{}, err
	}
	p.pairByAmount()
	result := p.result(scope.Period)
	result.Skipped = statement.Skipped
	return result, nil
}

// WithCheckout compares a period with the payment system's own list.
func (r Reconciler) WithCheckout(ctx context.Context, period Period) (Result, error) {
	if r.Checkout == nil {
		return Result{}, checkout.ErrNone
	}
	// What is paid while the list is being fetched would be in the ledger only.
	scope := Scope{Period: period, Source: r.Source()}
	if now := r.Checkout.Now(); now.Before(period.Until) {
		scope.Until = now
	}
	lines, err := r.Checkout.Statement(ctx, period.From, period.Until)
	if err != nil {
		return Result{}, err
	}
	p, err := r.pair(ctx, scope, lines)
	if err != nil {
		return Result{}, err
	}
	// The two sides' times differ, so what seems missing may be listed just outside the period.
	for _, margin := range []Period{{period.Until, period.Until.Add(day)}, {period.From.Add(-day), period.From}} {
		if !p.lacksLines() {
			break
		}
		if lines, err = r.Checkout.Statement(ctx, margin.From, margin.Until); err != nil {
			return Result{}, err
		}
		p.addLines(lines, true)
		p.pairByID()
	}
	p.pairByAmount()
	return p.result(period), nil
}

// pair pairs lines with the ledger by their ids, and looks outside the period for those that find nothing in it.
func (r Reconciler) pair(ctx context.Context, scope Scope, lines []orders.Movement) (*pairing, error) {
	movements, err := r.Ledger.Movements(ctx, scope.Source, scope.From, scope.Until)
	if err != nil {
		return nil, err
	}
	for i, m := range movements {
		movements[i].Optional = m.Optional || scope.Lot != "" && m.Lot != scope.Lot
	}
	p := newPairing()
	p.addEntries(movements, false)
	p.addLines(lines, false)
	p.pairByID()
	for _, l := range p.lines {
		if l.entry != nil {
			continue
		}
		if movements, err = r.Ledger.MovementsOf(ctx, l.payment()); err != nil {
			return nil, err
		}
		p.addEntries(movements, true)
	}
	p.pairByID()
	return p, nil
}

// TakeIn stores the payments of our orders that only the payment system lists, as their notices would have, and then compares again.
func (r Reconciler) TakeIn(ctx context.Context, period Period) (Result, error) {
	result, err := r.WithCheckout(ctx, period)
	if err != nil {
		return result, err
	}
	for _, d := range result.Differences {
		m := d.Statement
		if d.Kind != NotInLedger || m.Type != orders.In {
			continue
		}
		// After a restore from a backup, a gate can have handed back the payment of an order that is gone. It would count twice.
		if _, err = r.Ledger.Order(ctx, m.Order); err == nil {
			err = r.Checkout.Settle(ctx, orders.Notice{ID: m.ID, Order: m.Order, Amount: m.Amount, Currency: m.Currency, PaidAt: m.At})
		}
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return result, err
		}
	}
	return r.WithCheckout(ctx, period)
}
