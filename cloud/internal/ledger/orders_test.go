package ledger_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

func TestAnOrderHoldsItsFeeFor15Minutes(t *testing.T) {
	b := newBooks(t)
	stay := b.park("AB123")
	b.pass(54 * time.Minute)
	first := b.order(stay)
	want(t, "its terms", first, orders.Order{ID: first.ID, Lot: "central", Stay: stay, Amount: 500, Currency: "CNY", ExpiresAt: b.now.Add(15 * time.Minute)})
	b.pass(15*time.Minute - time.Nanosecond)
	want(t, "the order in the second hour", b.order(stay), first)
	b.pass(time.Nanosecond)
	want(t, "the next order's amount", b.order(stay).Amount, 1000)
	wantError(t, errorOf(b.OrderFor(t.Context(), ids.New())), ledger.ErrNotFound)
}

func TestAskingAgainGivesTheSameOrderAfterTheClockWentBack(t *testing.T) {
	b := newBooks(t)
	stay := b.park("AB123")
	b.pass(3 * time.Hour)
	b.order(stay)
	b.pass(-time.Hour)
	want(t, "the order", b.order(stay), b.order(stay))
}

func TestAPaidStayOwesNothingUntilItsTimeToLeaveIsOver(t *testing.T) {
	b := newBooks(t)
	stay := b.park("AB123")
	order := b.order(stay)
	b.pass(time.Hour)
	want(t, "a late notice", b.settle(noticeFor(order)), ledger.Receipt{Honoured: true})
	want(t, "leave_by", b.stay(stay).LeaveBy, b.now.Add(15*time.Minute))
	want(t, "paid_by", got(b.Order(t.Context(), order.ID))(t).PaidBy, noticeFor(order).ID)
	wantError(t, errorOf(b.OrderFor(t.Context(), stay)), ledger.ErrConflict)

	b.pass(16 * time.Minute)
	topUp := b.order(stay)
	want(t, "the top-up", topUp.Amount, 500)
	want(t, "its notice", b.settle(noticeFor(topUp)), ledger.Receipt{Honoured: true})
	want(t, "paid", b.stay(stay).Paid, 1000)
}

func TestEveryOutcomeOfANotice(t *testing.T) {
	b := newBooks(t)
	for _, c := range []struct {
		spoil      func(*orders.Notice, orders.Order)
		exception  orders.Exception
		refundable money.Amount
		paid       money.Amount
	}{
		{func(n *orders.Notice, _ orders.Order) { n.Order = "NONE" }, orders.UnknownOrder, 500, 0},
		{func(n *orders.Notice, _ orders.Order) { n.Currency = "USD" }, orders.WrongCurrency, 500, 0},
		{func(n *orders.Notice, _ orders.Order) { n.Amount-- }, orders.Short, 499, 0},
		{func(n *orders.Notice, _ orders.Order) { b.settle(*n); n.ID += "-2" }, orders.PaidTwice, 500, 500},
		{func(n *orders.Notice, _ orders.Order) { b.settle(*n); n.Amount++ }, orders.IDReused, 0, 500},
		{func(n *orders.Notice, _ orders.Order) { n.Amount++ }, orders.Overpaid, 1, 501},
		{func(_ *orders.Notice, o orders.Order) {
			b.deliver(b.fact(o.Stay, "AB123", fact.Paid{Reference: "till", Method: fact.Cash, Amount: 500, LeaveBy: b.now}))
		}, orders.Overpaid, 500, 1000},
	} {
		order := b.order(b.park("AB123"))
		notice := noticeFor(order)
		notice.PaidAt = b.now.Add(-time.Second)
		c.spoil(&notice, order)
		receipt := ledger.Receipt{Honoured: c.exception == orders.Overpaid, Exception: c.exception}
		want(t, "the receipt", b.settle(notice), receipt)
		receipt.Repeat = true
		want(t, "a repeat's receipt", b.settle(notice), receipt)
		want(t, "paid after "+string(c.exception), b.stay(order.Stay).Paid, c.paid)
		last := got(b.Exceptions(t.Context(), ledger.ExceptionOpen, firstPage))(t)[0]
		want(t, "its notice", last.Notice, notice)
		want(t, "when it came", last.ReceivedAt, b.now)
		want(t, "the exception", fmt.Sprint(last.Exception, last.Refundable, last.ToRefund), fmt.Sprint(c.exception, c.refundable > 0, c.refundable))
	}
	all := got(b.Exceptions(t.Context(), ledger.ExceptionOpen, firstPage))(t)
	want(t, "exceptions", len(all), 7)
	want(t, "a later page", got(b.Exceptions(t.Context(), ledger.ExceptionOpen, ledger.Page{Before: all[1].Key, Limit: 3}))(t), all[2:5])
}

func TestConcurrentCallersShareOneOrderAndOnePayment(t *testing.T) {
	b := newBooks(t)
	stay := b.park("AB123")
	const callers = 32
	together := func(call func(i int) error) {
		var group sync.WaitGroup
		for i := range callers {
			group.Go(func() {
				if err := call(i); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	}
	var made [callers]orders.Order
	var receipts [callers]ledger.Receipt
	together(func(i int) (err error) { made[i], err = b.OrderFor(t.Context(), stay); return err })
	together(func(i int) (err error) { receipts[i], err = b.Settle(t.Context(), noticeFor(made[i])); return err })
	counts := map[ledger.Receipt]int{}
	for _, receipt := range receipts {
		counts[receipt]++
	}
	want(t, "receipts", counts, map[ledger.Receipt]int{{Honoured: true}: 1, {Honoured: true, Repeat: true}: callers - 1})
	want(t, "facts", len(got(b.Facts(t.Context(), stay))(t)), 2)
}

func TestAPollIsOneCommitAndItsUnusableRecordIsReplayedOnce(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	first, second := noticeFor(b.order(b.park("AB123"))), noticeFor(b.order(b.park("CD456")))
	var commits []int
	b.Watch(func(c ledger.Changes) { commits = append(commits, len(c.Facts)) })
	unusable := []ledger.Aside{{Kind: ledger.AsideNotice, Source: "kafka", Reason: "empty"}}
	want(t, "receipts", got(b.SettleAll(ctx, []orders.Notice{first, first}, unusable))(t), []ledger.Receipt{{Honoured: true}, {Honoured: true, Repeat: true}})
	want(t, "facts in each commit", commits, []int{1})

	key := got(b.LastAside(ctx))(t).Key
	want(t, "the replay", got(b.Replay(ctx, key, second))(t), ledger.Receipt{Honoured: true})
	wantError(t, errorOf(b.Replay(ctx, key, second)), ledger.ErrNotFound)
	got(b.SettleAll(ctx, nil, unusable))(t)
	want(t, "set aside after the poll came again", got(b.Asides(ctx, firstPage))(t), nil)
}

func TestEachNoticeOfAPollSeesThoseBeforeIt(t *testing.T) {
	b := newBooks(t)
	id := b.park("AB123")
	first := noticeFor(b.order(id))
	b.pass(time.Hour)
	later, other, atMall := noticeFor(b.order(id)), noticeFor(b.order(b.park("CD456"))), noticeFor(b.orderAtMall(b.parkAtMall()))
	twice, reused, unknown := first, other, other
	twice.ID, reused.ID, unknown.ID, unknown.Order = "twice", first.ID, "unknown", "none"

	receipts := got(b.SettleAll(t.Context(), []orders.Notice{first, twice, reused, unknown, atMall, later, other, unknown}, nil))(t)
	want(t, "receipts", receipts, []ledger.Receipt{
		{Honoured: true}, {Exception: orders.PaidTwice}, {Exception: orders.IDReused}, {Exception: orders.UnknownOrder}, {Honoured: true},
		{Honoured: true, Exception: orders.Overpaid}, {Honoured: true}, {Repeat: true, Exception: orders.UnknownOrder},
	})
	want(t, "paid", b.stay(id).Paid, first.Amount+later.Amount)
	want(t, "owed to the provider", len(b.owed(acme)), 1)
}

func TestADraftCannotBePaidOrActivatedOnceOvertaken(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	seen := b.stay(b.parkAtMall())
	draft := got(b.Draft(ctx, seen, mallFee))(t)
	want(t, "the draft again", got(b.Draft(ctx, seen, mallFee))(t), draft)
	wantError(t, errorOf(b.Order(ctx, draft.ID)), ledger.ErrNotFound)
	want(t, "its notice", b.settle(noticeFor(draft)), ledger.Receipt{Exception: orders.UnknownOrder})

	dearer := got(b.Draft(ctx, seen, tariff.Quote{Amount: 900, Currency: "CNY"}))(t)
	wantError(t, errorOf(b.Activate(ctx, draft, "t1")), ledger.ErrConflict)
	order := got(b.Activate(ctx, dearer, "t2"))(t)
	want(t, "activating again", got(b.Activate(ctx, dearer, "t3"))(t), order)
	want(t, "its notice", b.settle(noticeFor(order)), ledger.Receipt{Honoured: true})
	wantError(t, errorOf(b.Draft(ctx, seen, mallFee)), ledger.ErrConflict)
}
