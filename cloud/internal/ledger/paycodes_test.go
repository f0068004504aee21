package ledger_test

import (
	"testing"
	"time"

	sums "github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// unheardOf is a car that came in a minute ago, while its gate was offline.
func (b *books) unheardOf() (fact.Fact, paycode.Ticket) {
	entry := b.entry("AB123")
	b.pass(time.Minute)
	return entry, paycode.Ticket{Gate: north.ID, Stay: entry.Stay, Amount: 500, Currency: "CNY"}
}

func (b *books) ticketOrder(ticket paycode.Ticket) *orders.Order {
	return got(b.OrderForTicket(b.t.Context(), north.Lot, ticket))(b.t)
}

// leaveBy is what a gate writes as it takes a payment and lets the car out.
func (b *books) leaveBy(ticket paycode.Ticket, method fact.Method, reference string) []fact.Fact {
	b.pass(time.Minute)
	paid := fact.Paid{Reference: reference, Method: method, Amount: ticket.Amount, Currency: "CNY", LeaveBy: b.now.Add(15 * time.Minute)}
	return []fact.Fact{b.fact(ticket.Stay, "AB123", paid), b.fact(ticket.Stay, "AB123", fact.Exited{Lane: "out", Reason: fact.ReasonPaid, Charged: ticket.Amount})}
}

// wantMoney checks the day's books.
func (b *books) wantMoney(online, paid, owed money.Amount) {
	b.t.Helper()
	day := sums.Query{From: "2026-03-01", To: "2026-03-01"}
	row := got(b.Books(b.t.Context(), []*policy.Policy{b.central}, day))(b.t).Totals[0]
	want(b.t, "online, by code, paid and owed", []money.Amount{row.Takings[fact.Online], row.Takings[fact.PayCode], row.Paid, row.Outstanding}, []money.Amount{online, 0, paid, owed})
}

func TestACodeForAStayNeverHeardOfIsOnePaymentInTheBooksAndInRefunds(t *testing.T) {
	b := newBooks(t)
	entry, ticket := b.unheardOf()
	order := b.ticketOrder(ticket)
	want(t, "the order, asked for again", b.ticketOrder(ticket).ID, order.ID)
	want(t, "receipt", b.settle(noticeFor(*order)), ledger.Receipt{Honoured: true})
	want(t, "an order once it is paid", b.ticketOrder(ticket), nil)

	b.deliver(append(b.leaveBy(ticket, fact.PayCode, ticket.Reference()), entry)...)
	want(t, "payments", len(b.stay(ticket.Stay).Payments), 1)
	want(t, "exceptions", b.exceptions(), nil)
	want(t, "movements to reconcile", len(got(b.Movements(t.Context(), "", entry.At, b.now))(t)), 1)
	b.wantMoney(500, 500, 0)

	request := orders.RefundRequest{Key: "k", Stay: ticket.Stay.String(), Payment: ticket.Reference(), Reason: "goodwill", Outside: true}
	want(t, "the refund's payment", got(b.RequestRefund(t.Context(), request, ledger.Refunder{}))(t).Payment, noticeFor(*order).ID)
	b.wantMoney(500, 0, 0)
}

func TestACodeThatWasNeverSoldIsNoMoneyUntilItsSaleTurnsUp(t *testing.T) {
	b := newBooks(t)
	entry, ticket := b.unheardOf()
	order := b.ticketOrder(ticket)
	b.deliver(append(b.leaveBy(ticket, fact.PayCode, ticket.Reference()), entry)...)
	b.wantMoney(0, 0, 500)
	want(t, "exceptions", b.exceptions(), []string{"unsold_code false"})
	want(t, "lots with an alarm", len(got(b.OpenExceptions(t.Context()))(t)), 1)

	b.settle(noticeFor(*order))
	b.wantMoney(500, 500, 0)
	want(t, "exceptions", b.exceptions(), nil)
}

func TestAGateCannotChangeOrTakeTheReferenceOfACodesPayment(t *testing.T) {
	b := newBooks(t)
	entry, ticket := b.unheardOf()
	b.deliver(entry, b.leaveBy(ticket, fact.Cash, ticket.Reference())[0], b.leaveBy(ticket, fact.PayCode, "cash:1")[0])
	b.wantMoney(0, 0, 0)
	b.settle(noticeFor(*b.ticketOrder(ticket)))
	b.pass(-2 * time.Minute)
	more := ticket
	more.Amount = 9000
	b.deliver(b.leaveBy(more, fact.PayCode, ticket.Reference())[0])
	b.wantMoney(500, 500, 0)
}

func TestPayingByCodeAndInCashOrTwiceIsRefundable(t *testing.T) {
	b := newBooks(t)
	entry, ticket := b.unheardOf()
	first := b.ticketOrder(ticket)
	b.pass(orders.Hold)
	b.settle(noticeFor(*b.ticketOrder(ticket)))
	want(t, "the earlier order's payment", b.settle(noticeFor(*first)).Exception, orders.PaidTwice)
	b.deliver(append(b.leaveBy(ticket, fact.Cash, "cash:1"), entry)...)
	want(t, "exceptions", b.exceptions(), []string{"paid_twice true", "overpaid true"})
}

func TestADriverWhoHadPaidByPhoneIsGivenTheCodeForNothing(t *testing.T) {
	b := newBooks(t)
	entry, ticket := b.unheardOf()
	b.deliver(entry)
	b.settle(noticeFor(b.order(ticket.Stay)))
	want(t, "the order", b.ticketOrder(ticket), nil)
	b.deliver(b.leaveBy(ticket, fact.PayCode, ticket.Reference())...)
	b.wantMoney(500, 500, 0)
	want(t, "exceptions", b.exceptions(), nil)
}

func TestATicketSettlesAReleasedCarsDebtButAnOldOneFreesNoCar(t *testing.T) {
	b := newBooks(t)
	entry, ticket := b.unheardOf()
	b.settle(noticeFor(*b.ticketOrder(ticket)))
	b.deliver(entry, b.fact(ticket.Stay, "AB123", fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 500}))
	b.wantMoney(500, 500, 0)

	entry, ticket = b.unheardOf()
	b.deliver(entry)
	b.pass(3 * time.Hour)
	b.settle(noticeFor(*b.ticketOrder(ticket)))
	want(t, "due", b.stay(ticket.Stay).Due(b.now), 1500)
}

func TestAGatesKeyOutlivesARestartAndIsOnlyForARegisteredGate(t *testing.T) {
	b := newBooks(t)
	key := got(b.PayCodeKey(t.Context(), north))(t)
	b.reopen()
	want(t, "the key", got(b.PayCodeKey(t.Context(), north))(t), key)
	must(t, b.Unregister(t.Context(), north))
	wantError(t, errorOf(b.PayCodeKey(t.Context(), north)), ledger.ErrNotFound)
}
