// Package reconcile compares the ledger's online payments and refunds with a payment system's, and names each difference.
package reconcile

import (
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// Kind names a difference. Programs match on it.
type Kind string

const (
	NotInLedger    Kind = "not_in_ledger"
	NotInStatement Kind = "not_in_statement"
	ListedTwice    Kind = "listed_twice"
	OtherCurrency  Kind = "other_currency"
	OtherAmount    Kind = "other_amount"
	OtherOrder     Kind = "other_order"
)

// Difference is one thing that the two sides disagree on.
type Difference struct {
	Kind      Kind             `json:"kind" enum:"not_in_ledger,not_in_statement,listed_twice,other_currency,other_amount,other_order"`
	Text      string           `json:"text"`
	Ledger    *orders.Movement `json:"ledger,omitempty"`
	Statement *orders.Movement `json:"statement,omitempty"`
}

// entry is one of the ledger's movements, and the line that it is paired with.
type entry struct {
	orders.Movement
	line *line
}

// line is one of the statement's, and the entry that it is paired with or repeats.
type line struct {
	orders.Movement
	entry *entry
}

type identity struct {
	direction orders.Direction
	id        string
}

// pairing holds both sides. Whatever is Optional on either may go without a partner.
type pairing struct {
	entries []*entry
	lines   []*line
	known   map[string]bool
	byID    map[identity]*entry
	// refundsOf has the ledger's refunds by their payment.
	refundsOf map[string][]*entry
}

func newPairing() *pairing {
	return &pairing{known: map[string]bool{}, byID: map[identity]*entry{}, refundsOf: map[string][]*entry{}}
}

// addEntries passes over those that it already has.
func (p *pairing) addEntries(movements []orders.Movement, optional bool) {
	for _, m := range movements {
		if p.known[m.Key] {
			continue
		}
		m.Optional, p.known[m.Key] = m.Optional || optional, true
		e := &entry{Movement: m}
		if p.entries = append(p.entries, e); m.ID != "" {
			p.byID[identity{m.Type, m.ID}] = e
		}
		if m.Type == orders.Out {
			p.refundsOf[m.Payment] = append(p.refundsOf[m.Payment], e)
		}
	}
}

func (p *pairing) addLines(movements []orders.Movement, optional bool) {
	for _, m := range movements {
		m.Optional = optional
		p.lines = append(p.lines, &line{Movement: m})
	}
}

// pairByID may be called again after more has been added.
func (p *pairing) pairByID() {
	for _, l := range p.lines {
		if e := p.byID[identity{l.Type, l.ID}]; e != nil && l.entry == nil {
			if l.entry = e; e.line == nil {
				e.line = l
			}
		}
	}
}

// pairByAmount pairs the refunds for which one side has no id. It comes last, so that it takes nothing that an id would.
func (p *pairing) pairByAmount() {
	for _, optional := range []bool{false, true} {
		for _, l := range p.lines {
			if l.Type != orders.Out {
				continue
			}
			for _, e := range p.refundsOf[l.payment()] {
				nameless := e.ID == "" || l.ID == e.Payment
				if l.entry == nil && e.line == nil && e.Optional == optional && nameless && e.Amount == l.Amount && e.Currency == l.Currency {
					l.entry, e.line = e, l
				}
			}
		}
	}
}

// payment is the id of the payment that the line is about. Some statements list a refund under that.
func (l *line) payment() string {
	if l.Type == orders.Out && l.Payment != "" {
		return l.Payment
	}
	return l.ID
}

// lacksLines reports whether the statement lacks something that it should have.
func (p *pairing) lacksLines() bool {
	for _, e := range p.entries {
		if e.line == nil && !e.Optional {
			return true
		}
	}
	return false
}

// result lists the differences in the statement's order, and then what that lacks.
func (p *pairing) result(period Period) Result {
	r := Result{From: period.From, Until: period.Until, Totals: []Total{}, Differences: []Difference{}}
	for _, l := range p.lines {
		paired := l.entry != nil && l.entry.line == l
		if l.Optional && (!paired || l.entry.Optional) {
			continue
		}
		if r.total(l.Currency).Statement.add(l.Movement); paired {
			r.total(l.entry.Currency).Ledger.add(l.entry.Movement)
		}
		if d, differs := l.difference(); differs {
			r.Differences = append(r.Differences, d)
		} else {
			r.Matched++
		}
	}
	for _, e := range p.entries {
		if e.line == nil && !e.Optional {
			r.total(e.Currency).Ledger.add(e.Movement)
			r.Differences = append(r.Differences, Difference{Kind: NotInStatement, Ledger: &e.Movement, Text: describe(e.Movement, "is in the ledger, but not in the statement")})
		}
	}
	return r
}

func (l *line) difference() (_ Difference, differs bool) {
	e := l.entry
	if e == nil {
		return Difference{Kind: NotInLedger, Statement: &l.Movement, Text: describe(l.Movement, "is in the statement, but not in the ledger")}, true
	}
	var kind Kind
	remark := "is " + e.Currency.Format(e.Amount) + " in the ledger"
	switch {
	case e.line != l:
		kind, remark = ListedTwice, "is in the statement more than once"
	case e.Currency != l.Currency:
		kind = OtherCurrency
	case e.Amount != l.Amount:
		kind = OtherAmount
	case l.Order != "" && l.Order != e.Order:
		kind, remark = OtherOrder, fmt.Sprintf("is for order %s in the statement, and for %s in the ledger", l.Order, e.Order)
	}
	return Difference{Kind: kind, Ledger: &e.Movement, Statement: &l.Movement, Text: describe(l.Movement, remark)}, kind != ""
}

func describe(m orders.Movement, remark string) string {
	return fmt.Sprintf("The %s %s of %s %s.", m.Type, m.ID, m.Currency.Format(m.Amount), remark)
}
