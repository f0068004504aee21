package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	accounts "github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

var platform = ledger.Refunder{Driver: "platform"}

func (b *books) refund(request orders.RefundRequest) orders.Refund {
	b.t.Helper()
	return got(b.RequestRefund(b.t.Context(), request, platform))(b.t)
}

func (b *books) end(r orders.Refund, state orders.RefundState) {
	b.t.Helper()
	got(b.RecordOutcome(b.t.Context(), r.ID, orders.Outcome{State: state, TheirID: "their-" + r.Key}))(b.t)
}

func (b *books) lastException() ledger.Received {
	return got(b.Exceptions(b.t.Context(), "", firstPage))(b.t)[0]
}

func (b *books) wantException(summary string) {
	b.t.Helper()
	e := b.lastException()
	want(b.t, "the exception", fmt.Sprint(e.Exception, " ", e.State, " ", e.ToRefund), summary)
}

func (b *books) total() accounts.Row {
	return b.report("2026-03-01", "2026-04-30", accounts.ByPeriod).Totals[0]
}

// atGate delivers what a gate writes about a stay that it knows as the cloud does.
func (b *books) atGate(o orders.Order, write func(ledger.Stay) fact.Body) {
	s := b.stay(o.Stay)
	b.deliver(b.fact(s.ID, s.Plate, write(s)))
}

func (b *books) takeCash(o orders.Order) {
	b.atGate(o, func(s ledger.Stay) fact.Body {
		return b.central.Payment(s.Stay, "cash:"+o.ID, fact.Cash, o.Amount, b.now)
	})
}

func (b *books) letOut(o orders.Order, reason fact.Reason) {
	b.atGate(o, func(s ledger.Stay) fact.Body { return s.Close("out", reason, b.now) })
}

func TestASecondPaymentIsBookedAndRefundedInParts(t *testing.T) {
	b := newBooks(t)
	notice := noticeFor(b.order(b.park("AB123")))
	b.settle(notice)
	notice.ID = "second"
	b.settle(notice)
	want(t, "the books", balance(b.total().Sums), "500 = 1000 paid + 0 discounted + 0 waived + 0 owed - 500 overpaid")

	request := orders.RefundRequest{Key: "part", Exception: b.lastException().Key, Amount: 200}
	part := b.refund(request)
	want(t, "the same key", b.refund(request), part)
	b.wantException("paid_twice open 300")
	wantError(t, errorOf(b.DismissException(t.Context(), request.Exception, "too soon")), ledger.ErrConflict)
	for _, refused := range []orders.RefundRequest{
		{Key: "part", Exception: request.Exception, Amount: 201}, {Key: "more", Exception: request.Exception, Amount: 301},
	} {
		wantError(t, errorOf(b.RequestRefund(t.Context(), refused, platform)), ledger.ErrConflict)
	}
	b.reopen()
	b.end(part, orders.Succeeded)
	b.end(part, orders.Succeeded)
	b.end(b.refund(orders.RefundRequest{Key: "fails", Exception: request.Exception}), orders.Failed)
	b.wantException("paid_twice open 300")
	b.refund(orders.RefundRequest{Key: "cash", Exception: request.Exception, Outside: true})
	b.wantException("paid_twice refunded 0")
	want(t, "the books", balance(b.total().Sums), "500 = 500 paid + 0 discounted + 0 waived + 0 owed - 0 overpaid")
	want(t, "unsettled refunds", got(b.UnsettledRefunds(t.Context()))(t), nil)
}

func TestALatePaymentIsRefundableUnlessItSettlesADebt(t *testing.T) {
	b := newBooks(t)
	debtor, guest := b.order(b.park("AB123")), b.order(b.park("CD456"))
	b.letOut(debtor, fact.ReasonOffline)
	b.letOut(guest, fact.ReasonStaff)
	b.pass(24 * time.Hour)
	want(t, "the debtor's", b.settle(noticeFor(debtor)), ledger.Receipt{Honoured: true})
	want(t, "the guest's", b.settle(noticeFor(guest)), ledger.Receipt{Honoured: true, Exception: orders.Overpaid})
	b.wantException("overpaid open 500")
	want(t, "the books", balance(b.total().Sums), "1000 = 1000 paid + 0 discounted + 500 waived + 0 owed - 500 overpaid")
	b.end(b.refund(orders.RefundRequest{Key: "k", Exception: b.lastException().Key}), orders.Succeeded)
	b.wantException("overpaid refunded 0")
	want(t, "the books", balance(b.total().Sums), "1000 = 500 paid + 0 discounted + 500 waived + 0 owed - 0 overpaid")
}

func TestALateNoticeLiftsOnlyTheDebtThatItsOrderWouldHaveSpared(t *testing.T) {
	b := newBooks(t)
	prompt, lingering := b.park("AB123"), b.park("CD456")
	b.pass(55 * time.Minute)
	first, second := b.order(prompt), b.order(lingering)
	b.pass(10 * time.Minute)
	b.letOut(first, fact.ReasonOffline)
	b.pass(8 * time.Hour)
	b.letOut(second, fact.ReasonOffline)
	b.pass(time.Hour)
	b.settle(noticeFor(first))
	b.settle(noticeFor(second))
	want(t, "debts", []money.Amount{b.stay(prompt).Due(b.now), b.stay(lingering).Due(b.now)}, []money.Amount{0, 4500})
	want(t, "the books", balance(b.total().Sums), "6000 = 1000 paid + 0 discounted + 500 waived + 4500 owed - 0 overpaid")
	want(t, "exceptions", b.exceptions(), nil)
}

func TestCashThatTheCloudHearsOfLaterMakesAnOnlinePaymentRefundable(t *testing.T) {
	b := newBooks(t)
	order := b.order(b.park("AB123"))
	b.settle(noticeFor(order))
	want(t, "exceptions", b.exceptions(), nil)
	b.takeCash(order)
	b.wantException("overpaid open 500")

	cash := orders.RefundRequest{Key: "k", Stay: order.Stay.String(), Payment: "cash:" + order.ID}
	wantError(t, errorOf(b.RequestRefund(t.Context(), cash, platform)), ledger.ErrConflict)
	cash.Outside = true
	b.refund(cash)
	b.wantException("overpaid lapsed 0")
	want(t, "paid", b.stay(order.Stay).Paid, 500)
}

func TestMoneyThatGatesTookTwiceIsARefundableException(t *testing.T) {
	b := newBooks(t)
	order := b.order(b.park("AB123"))
	atStation := func(reference string) {
		b.pass(time.Minute)
		b.atGate(order, func(s ledger.Stay) fact.Body {
			return b.central.Payment(s.Stay, reference, fact.StationCard, 500, b.now)
		})
	}
	b.takeCash(order)
	want(t, "exceptions after one payment", b.exceptions(), nil)
	atStation("station:lobby:1")
	b.wantException("overpaid open 500")
	e := b.lastException()
	want(t, "what it names", fmt.Sprint(e.ID, " ", e.Method, " ", e.Stay), "station:lobby:1 station_card "+order.Stay.String())
	want(t, "movements to reconcile", got(b.Movements(t.Context(), "", b.now.Add(-time.Hour), b.now.Add(time.Hour)))(t), nil)

	request := orders.RefundRequest{Key: "part", Exception: e.Key, Amount: 200}
	wantError(t, errorOf(b.RequestRefund(t.Context(), request, platform)), ledger.ErrConflict)
	request.Outside = true
	want(t, "the same key", b.refund(request), b.refund(request))
	b.wantException("overpaid open 300")
	b.refund(orders.RefundRequest{Key: "rest", Exception: e.Key, Outside: true})
	b.wantException("overpaid refunded 0")
	want(t, "due", b.stay(order.Stay).Due(b.now), 0)
	b.letOut(order, fact.ReasonPaid)
	want(t, "the books", balance(b.total().Sums), "500 = 500 paid + 0 discounted + 0 waived + 0 owed - 0 overpaid")

	atStation("station:lobby:2")
	got(b.DismissException(t.Context(), b.lastException().Key, "the driver has gone"))(t)
	b.reopen()
	b.wantException("overpaid dismissed 0")
}

func TestTwoOrdersPaidForOneStayLeaveOneToRefund(t *testing.T) {
	b := newBooks(t)
	stay := b.park("AB123")
	old := b.order(stay)
	b.pass(orders.Hold)
	b.settle(noticeFor(b.order(stay)))
	b.settle(noticeFor(old))
	want(t, "exceptions", b.exceptions(), []string{"overpaid true"})
	got(b.DismissException(t.Context(), b.lastException().Key, "the driver cannot be found"))(t)
	b.wantException("overpaid dismissed 0")
	want(t, "open exceptions", b.exceptions(), nil)
	want(t, "the note", b.lastException().Note, "the driver cannot be found")
}

func TestARefundInFullTakesThePaidFlagBackButMakesNoDebtAfterTheExit(t *testing.T) {
	b := newBooks(t)
	inside, gone := b.order(b.park("AB123")), b.order(b.park("CD456"))
	b.settle(noticeFor(inside))
	b.settle(noticeFor(gone))
	b.letOut(gone, fact.ReasonPaid)
	b.pass(time.Minute)
	for _, o := range []orders.Order{inside, gone} {
		b.end(b.refund(orders.RefundRequest{Key: o.ID, Payment: noticeFor(o).ID}), orders.Succeeded)
	}
	want(t, "due", []money.Amount{b.stay(inside.Stay).Due(b.now), b.stay(gone.Stay).Due(b.now)}, []money.Amount{500, 0})
	want(t, "the books", balance(b.total().Sums), "500 = 0 paid + 0 discounted + 500 waived + 0 owed - 0 overpaid")
}

func TestRefundsThatAreRefused(t *testing.T) {
	b := newBooks(t)
	notice := noticeFor(b.order(b.park("AB123")))
	b.settle(notice)
	notice.Amount++
	b.settle(notice)
	b.refund(orders.RefundRequest{Key: "by hand", Payment: notice.ID, Amount: 1, Outside: true, TheirID: "re_1"})
	for _, c := range []struct {
		request orders.RefundRequest
		by      ledger.Refunder
		kind    error
	}{
		{orders.RefundRequest{Payment: "nobody"}, platform, ledger.ErrNotFound},
		{orders.RefundRequest{Exception: b.lastException().Key}, platform, ledger.ErrConflict},
		{orders.RefundRequest{Payment: notice.ID}, ledger.Refunder{}, ledger.ErrConflict},
		{orders.RefundRequest{Payment: notice.ID}, ledger.Refunder{Driver: "stripe", Source: "stripe"}, ledger.ErrConflict},
		{orders.RefundRequest{Payment: notice.ID, Amount: 1, Outside: true, TheirID: "re_1"}, platform, ledger.ErrConflict},
	} {
		wantError(t, errorOf(b.RequestRefund(t.Context(), c.request, c.by)), c.kind)
	}
	want(t, "refunds", len(got(b.Refunds(t.Context(), "", firstPage))(t)), 1)
}

func TestMovementsAreThoseOfTheirPeriodAndDaysAreKept(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	order := b.order(b.park("AB123"))
	from, notice := b.now, noticeFor(order)
	b.pass(48 * time.Hour)
	b.settle(notice)
	b.end(b.refund(orders.RefundRequest{Key: "k", Payment: notice.ID, Amount: 100}), orders.Succeeded)
	summary := func(movements []orders.Movement) (all []string) {
		for _, m := range movements {
			all = append(all, fmt.Sprint(m.Type, " ", m.ID, " ", m.Amount, " ", m.Optional))
		}
		return all
	}
	paid, refunded := "payment "+notice.ID+" 500 ", "refund their-k 100 "
	want(t, "the day of the order", summary(got(b.Movements(ctx, "", from, b.now))(t)), []string{paid + "false"})
	want(t, "for another source", summary(got(b.Movements(ctx, "stripe", from, b.now.Add(1)))(t)), []string{paid + "true", refunded + "true"})
	want(t, "by the refund's id", summary(got(b.MovementsOf(ctx, "their-k"))(t)), []string{refunded + "false"})

	must(t, b.SaveReconciliation(ctx, "2026-03-01", 1))
	must(t, b.AcceptReconciliation(ctx, "2026-03-01", "known"))
	must(t, b.SaveReconciliation(ctx, "2026-03-01", 1))
	want(t, "days that stand", got(b.Unreconciled(ctx))(t), nil)
	wantError(t, b.AcceptReconciliation(ctx, "2026-03-02", "known"), ledger.ErrNotFound)
}

// Once every exception has been refunded, each driver has paid their fee once or been let off it.
func TestRefundingEveryExceptionLeavesNothingOverpaid(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, dice := newBooks(t), rand.New(rand.NewPCG(seed, 0))
			const cars = 12
			var taken, letOff money.Amount
			for n := range cars {
				b.pass(time.Duration(dice.IntN(5)) * time.Hour)
				order := b.order(b.park(plate.Plate(fmt.Sprint("AB", n))))
				pay := func(orderID string, amount money.Amount) func() {
					taken += amount
					return func() {
						b.settle(orders.Notice{ID: fmt.Sprint(order.ID, amount), Order: orderID, Amount: amount, Currency: "CNY"})
					}
				}
				steps := []func(){
					pay(order.ID, 500), pay(order.ID, 650), pay(order.ID, 499), pay("NONE", 70),
					func() { b.takeCash(order); taken += 500 },
					func() {
						if b.letOut(order, fact.ReasonStaff); b.stay(order.Stay).Paid == 0 {
							letOff += 500
						}
					},
				}
				dice.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
				for _, step := range steps {
					step()
					b.pass(time.Minute)
				}
			}
			var given money.Amount
			for n := 0; len(b.exceptions()) > 0; n++ {
				open := got(b.Exceptions(t.Context(), ledger.ExceptionOpen, firstPage))(t)
				e := open[dice.IntN(len(open))]
				r := b.refund(orders.RefundRequest{Key: fmt.Sprint(n), Exception: e.Key, Amount: money.Amount(dice.IntN(2)) * (e.ToRefund / 2), Outside: e.Method != fact.Online})
				if r.State == orders.Pending && dice.IntN(5) == 0 {
					b.end(r, orders.Failed)
					continue
				}
				b.end(r, orders.Succeeded)
				given += r.Amount
			}
			total := b.total()
			want(t, "refunded, and kept", []money.Amount{total.Refunded, taken - given}, []money.Amount{given, cars*500 - letOff})
			want(t, "the books", balance(total.Sums), balance(accounts.Sums{Charged: cars * 500, Paid: taken - given, Waived: letOff}))
		})
	}
}
