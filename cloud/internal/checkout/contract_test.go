package checkout_test

import (
	"crypto/rand"
	"html"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/sim/till"
)

// This file is the contract of checkout.System.

func (b bank) checkoutOf(amount money.Amount, in money.Currency) orders.Checkout {
	expires := b.Now().Add(orders.Hold).Truncate(time.Second)
	return orders.Checkout{Order: orders.Order{ID: rand.Text(), Lot: "central", Amount: amount, Currency: in, ExpiresAt: expires}, Trip: trip}
}

func (b bank) opened(t *testing.T, amount money.Amount, in money.Currency) orders.Checkout {
	t.Helper()
	c := b.checkoutOf(amount, in)
	c.Session = got(b.Open(t.Context(), c))(t)
	return c
}

func (b bank) payment(t *testing.T, amount money.Amount, in money.Currency) orders.Notice {
	t.Helper()
	c := b.opened(t, amount, in)
	got(till.Pay(t.Context(), c.Session.URL))(t)
	return got(b.Look(t.Context(), c))(t).Payments[0]
}

func refundOf(p orders.Notice, amount money.Amount) orders.Refund {
	return orders.Refund{ID: rand.Text(), Payment: p.ID, Order: p.Order, Amount: amount, Currency: p.Currency}
}

func TestAnOrderIsPaidForItsVeryAmountInAnyCurrency(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		for i, in := range []money.Currency{"CNY", "JPY", "KWD", "ISK"} {
			c := b.opened(t, 1250, in)
			want(t, "before paying", got(b.Look(t.Context(), c))(t), checkout.Status{Stage: orders.Open})
			want(t, "the way back", got(till.Pay(t.Context(), c.Session.URL))(t), trip.ReturnURL)
			taken := b.Payments()[i]
			paid := []orders.Notice{{ID: taken.ID, Order: c.Order.ID, Amount: 1250, Currency: in, PaidAt: taken.At}}
			want(t, "the payments", got(b.Look(t.Context(), c))(t).Payments, paid)
			want(t, "those that closing finds", got(b.Close(t.Context(), c))(t).Payments, paid)

			outcome := got(b.Refund(t.Context(), refundOf(paid[0], 250)))(t)
			want(t, "the refund", outcome, orders.Outcome{State: orders.Succeeded, TheirID: b.Refunds()[i].ID})
			want(t, "its share", b.Refunds()[i].Amount*5, taken.Amount)
		}
	})
}

func TestThePageSaysWhatIsBoughtAndLeadsBack(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		page, err := http.Get(b.opened(t, 500, "CNY").Session.URL)
		must(t, err)
		defer page.Body.Close()
		text := html.UnescapeString(string(got(io.ReadAll(page.Body))(t)))
		if !strings.Contains(text, trip.Title) || !strings.Contains(text, trip.ReturnURL+"&cancelled") {
			t.Errorf("the page is %s", text)
		}
	})
}

func TestOpeningAgainGivesTheSamePage(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		c := b.checkoutOf(500, "CNY")
		for _, fault := range []till.Fault{till.Down, till.Mute} {
			b.SetFault(fault)
			fails(b.Open(t.Context(), c))(t, nil)
		}
		b.SetFault(till.Sound)
		first := got(b.Open(t.Context(), c))(t)
		b.Advance(time.Minute)
		want(t, "the session", got(b.Open(t.Context(), c))(t), first)
	})
}

func TestATinyAmountIsRefusedAsSuch(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) { fails(b.Open(t.Context(), b.checkoutOf(10, "CNY")))(t, checkout.ErrAmount) })
}

func TestAnOrderThatIsClosedOrHasRunOutCannotBePaid(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		closed, forgotten, neverOpened := b.opened(t, 500, "CNY"), b.opened(t, 500, "CNY"), b.checkoutOf(500, "CNY")
		wantOver := func(status checkout.Status) {
			t.Helper()
			want(t, "whether it is open or paid", status.Stage == orders.Open || len(status.Payments) > 0, false)
		}
		for _, c := range []orders.Checkout{closed, closed, neverOpened} {
			wantOver(got(b.Close(t.Context(), c))(t))
		}
		fails(till.Pay(t.Context(), closed.Session.URL))(t, nil)
		b.Advance(time.Hour)
		wantOver(got(b.Look(t.Context(), forgotten))(t))
		fails(till.Pay(t.Context(), forgotten.Session.URL))(t, nil)
	})
}

func TestASystemThatIsDownGivesNoVerdict(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		c, p := b.opened(t, 500, "CNY"), b.payment(t, 500, "CNY")
		b.SetFault(till.Down)
		fails(b.Look(t.Context(), c))(t, nil)
		fails(b.Close(t.Context(), c))(t, nil)
		fails(b.Refund(t.Context(), refundOf(p, 500)))(t, nil)
		fails(b.Statement(t.Context(), p.PaidAt, p.PaidAt.Add(time.Hour)))(t, nil)
	})
}

func TestARefundIsMadeOnceHoweverLateItIsSentAgain(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		r := refundOf(b.payment(t, 500, "CNY"), 200)
		b.SetFault(till.Mute)
		fails(b.Refund(t.Context(), r))(t, nil)
		b.SetFault(till.Sound)
		for _, wait := range []time.Duration{0, 72 * time.Hour} {
			b.Advance(wait)
			want(t, "the outcome", got(b.Refund(t.Context(), r))(t), orders.Outcome{State: orders.Succeeded, TheirID: b.Refunds()[0].ID})
		}
		want(t, "refunds made", len(b.Refunds()), 1)
	})
}

func TestARefundCanBeRefusedOrFailLater(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		p := b.payment(t, 500, "CNY")
		wantFailure := func(r orders.Refund) {
			t.Helper()
			if outcome := got(b.Refund(t.Context(), r))(t); outcome.State != orders.Failed || outcome.Failure == "" {
				t.Fatalf("got %+v, want a failure with its reason", outcome)
			}
		}
		wantFailure(refundOf(p, 501))
		wantFailure(refundOf(orders.Notice{ID: "nobody", Currency: "CNY"}, 500))

		b.BeginRefundsAs(till.Pending)
		r := refundOf(p, 500)
		r.Outcome = got(b.Refund(t.Context(), r))(t)
		want(t, "its state", r.State, orders.Pending)
		b.MoveRefunds(till.Pending, till.Failed)
		wantFailure(r)
		want(t, "refunds made", len(b.Refunds()), 1)
	})
}

func TestAStatementHasOurMovementsOfItsPeriodOverAllPages(t *testing.T) {
	eachBank(t, func(t *testing.T, b bank) {
		early := b.payment(t, 500, "KWD")
		b.Advance(time.Hour)
		wanted := map[string]orders.Movement{}
		for range 205 {
			p := b.Take("ORDER", 700, "JPY")
			wanted[p.ID] = orders.Movement{Type: orders.In, ID: p.ID, Order: "ORDER", Amount: 700, Currency: "JPY", At: p.At}
		}
		b.Take("", 900, "JPY")
		byHand := got(b.GiveBack("", early.ID, 100))(t)
		wanted[byHand.ID] = orders.Movement{Type: orders.Out, ID: byHand.ID, Payment: early.ID, Order: early.Order, Amount: 100, Currency: "KWD", At: byHand.At}
		b.BeginRefundsAs(till.Failed)
		got(b.GiveBack("", early.ID, 100))(t)
		b.Advance(time.Hour)
		late := b.Take("ORDER", 700, "JPY")

		lines, listed := got(b.Statement(t.Context(), b.Payments()[1].At, late.At))(t), map[string]orders.Movement{}
		for _, line := range lines {
			listed[line.ID] = line
		}
		want(t, "the lines", listed, wanted)
		want(t, "their number", len(lines), len(wanted))
	})
}
