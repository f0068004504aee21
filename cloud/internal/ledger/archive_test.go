package ledger_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/sync/wire"
)

func wantRefusal(t *testing.T, err error, mention string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), mention) {
		t.Fatalf("got %v, want %q", err, mention)
	}
}

func (b *books) copy() ledger.Copy {
	if b.options.Dir == "" {
		b.options.Dir = b.t.TempDir()
	}
	return got(ledger.CopyTo(b.t.Context(), b.options, b.t.TempDir()))(b.t)
}

// restore stops the ledger, and starts it again as it was.
func (b *books) restore(from ledger.Copy) (kept string) {
	must(b.t, b.Close())
	kept, err := ledger.Restore(b.t.Context(), b.options, from, true)
	b.Ledger = got(ledger.Open(b.t.Context(), b.options))(b.t)
	must(b.t, err)
	return kept
}

func TestARestoreKeepsWhatItReplacesAndRefusesTheRest(t *testing.T) {
	b := newBooks(t)
	b.park("BEFORE1")
	yesterday := b.copy()
	today := b.park("AFTER1")
	refusal := func(from ledger.Copy, overwrite bool) error {
		return errorOf(ledger.Restore(t.Context(), b.options, from, overwrite))
	}
	wantRefusal(t, refusal(yesterday, true), "stop it first")

	must(t, b.Close())
	wantRefusal(t, refusal(yesterday, false), "add --replace")
	wantRefusal(t, refusal(ledger.Copy{Path: yesterday.Path, Schema: yesterday.Schema + 1}, true), "install a later boomgate-cloud")
	whole, cut := got(os.ReadFile(yesterday.Path))(t), ledger.Copy{Path: yesterday.Path + ".cut", Schema: yesterday.Schema}
	must(t, os.WriteFile(cut.Path, whole[:len(whole)/2], 0o600))
	if refusal(cut, true) == nil {
		t.Fatal("half a copy was restored")
	}
	b.Ledger = got(ledger.Open(t.Context(), b.options))(t)
	b.stay(today)

	kept := b.restore(yesterday)
	if _, err := b.Stay(t.Context(), today); !errors.Is(err, ledger.ErrNotFound) || b.count("stays") != 1 {
		t.Fatalf("today's car: %v, among %d", err, b.count("stays"))
	}
	b.restore(ledger.Copy{Path: kept, Schema: yesterday.Schema})
	want(t, "the car in what was kept", string(b.stay(today).Plate), "AFTER1")
}

func TestARestoredLedgerTakesItsPaymentsBackAndPaysNoOrderTwice(t *testing.T) {
	for name, repeatedFirst := range map[string]bool{"the gate comes back first": false, "the notices are repeated first": true} {
		t.Run(name, func(t *testing.T) {
			b, stripe := newBooks(t), ledger.Refunder{Driver: "stripe", Source: "stripe"}
			refund := func(key string, amount money.Amount, of orders.Notice) (orders.Refund, error) {
				return b.RequestRefund(t.Context(), orders.RefundRequest{Key: key, Payment: of.ID, Amount: amount}, stripe)
			}
			known := b.order(b.park("KNOWN1"))
			yesterday := b.copy()
			later, refunded := b.order(b.park("LATER1")), b.order(b.park("REFUND1"))
			notices := []orders.Notice{noticeFor(known), noticeFor(later), noticeFor(refunded)}
			for i := range notices {
				notices[i].Source = stripe.Source
				b.settle(notices[i])
			}
			b.letOut(later, fact.ReasonPaid)
			b.takeCash(b.order(b.park("CASH1")))
			b.end(got(refund("part", 200, notices[2]))(t), orders.Succeeded)
			atGate, _ := b.after(wire.Position{}, 1<<20)
			before := b.total()

			b.restore(yesterday)
			b.pass(24 * time.Hour)
			for i := 0; repeatedFirst && i < len(notices); i++ {
				b.settle(notices[i])
			}
			must(t, b.Feed(north).Accept(t.Context(), atGate, nil))
			for _, notice := range notices {
				want(t, "a repeat", b.settle(notice), ledger.Receipt{Honoured: true, Repeat: true})
			}
			must(t, b.ReviewPayments(t.Context()))
			want(t, "the books", balance(b.total().Sums), balance(before.Sums))
			want(t, "the takings", b.total().Takings, before.Takings)
			want(t, "exceptions", b.exceptions(), nil)
			want(t, "the driver's receipt", got(b.PaymentOf(t.Context(), refunded.ID))(t), ledger.OrderPayment{Paid: true, Reference: notices[2].Reference(), Refunded: 200})

			for _, notice := range notices {
				notice.ID += "-again"
				want(t, "another payment of its order", b.settle(notice), ledger.Receipt{Exception: orders.PaidTwice})
			}
			wantError(t, errorOf(refund("more", 301, notices[2])), ledger.ErrConflict)
			want(t, "what the checkout can still give back", got(refund("rest", 0, notices[2]))(t).Amount, 300)
		})
	}
}

func TestARestoredLedgerTakesAPayCodesSaleBack(t *testing.T) {
	b := newBooks(t)
	yesterday := b.copy()
	entry, ticket := b.unheardOf()
	notice := noticeFor(*b.ticketOrder(ticket))
	b.settle(notice)
	b.deliver(append(b.leaveBy(ticket, fact.PayCode, ticket.Reference()), entry)...)
	atGate, _ := b.after(wire.Position{}, 1<<20)

	b.restore(yesterday)
	must(t, b.Feed(north).Accept(t.Context(), atGate, nil))
	want(t, "a repeat", b.settle(notice), ledger.Receipt{Honoured: true, Repeat: true})
	want(t, "who paid the ticket", got(b.TicketOrder(t.Context(), ticket))(t).PaidBy, notice.ID)
	want(t, "exceptions", b.exceptions(), nil)
	b.wantMoney(500, 500, 0)
}
