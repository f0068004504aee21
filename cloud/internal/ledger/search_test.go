package ledger_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// addHistory gives the lot "central" stays that began after a time. They have the size of real ones, but no facts.
func addHistory(ctx context.Context, l *ledger.Ledger, stays int, after int64) error {
	_, err := l.DB().ExecContext(ctx, `
		WITH RECURSIVE counter (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM counter WHERE n < $1)
		INSERT INTO stays (id, lot, plate, state, began, tariff, folded, waiting)
		SELECT '00000000-0000-0000-0000-' || (100000000000 + n), 'central', '川A' || (10000 + n * 7919 % 90000), 'left', $2 + n, '', $3, 0 FROM counter`,
		stays, after, append([]byte("{}"), bytes.Repeat([]byte(" "), 500)...))
	return err
}

// walk follows a search to its end, and returns the plates on each page.
func (b *books) walk(q ledger.StaySearch) (pages [][]plate.Plate) {
	for q.Lot = "central"; ; {
		found := got(b.Search(b.t.Context(), q))(b.t)
		var page []plate.Plate
		for _, s := range found.Stays {
			page = append(page, s.Plate)
		}
		if pages = append(pages, page); found.Next.String() == "" {
			return pages
		}
		want(b.t, "a page has either more or an edge", found.More, found.SearchedTo.IsZero())
		q.Before = got(ledger.ParseCursor(found.Next.String()))(b.t)
	}
}

func TestAPartialPlateIsSoughtOneWindowAtATime(t *testing.T) {
	b := newBooks(t)
	b.park("OLD4711")
	b.park("NEW4711")
	must(t, addHistory(t.Context(), b.Ledger, 25_000-1, b.now.UnixNano()))
	for text, wanted := range map[plate.Plate][][]plate.Plate{"OLD4711": {{"OLD4711"}}, "0LD47": {nil, {"OLD4711"}}, "NEW47I": {{"NEW4711"}, nil}} {
		want(t, string(text), b.walk(ledger.StaySearch{Plate: text, Stretch: ledger.Stretch{Limit: 9}}), wanted)
	}
}

func TestPagesOfStaysMissAndRepeatNone(t *testing.T) {
	b := newBooks(t)
	// Cars come three in one instant, as an import's do.
	var all []plate.Plate
	start := b.now
	for n := range 9 {
		entry := b.entry(plate.Plate(fmt.Sprintf("CAR%d", n)))
		b.deliver(entry)
		if all = slices.Insert(all, 0, entry.Personal.Plate); n%3 == 2 {
			b.pass(time.Hour)
			b.deliver(b.fact(entry.Stay, "", fact.Exited{Reason: fact.ReasonOffline, Charged: 500 * money.Amount(n%2)}))
		}
	}
	b.deliver(b.fact(uuid.New(), "", fact.Exited{Reason: fact.ReasonUnreadable, NoEntry: true}), b.fact(uuid.New(), "CAR99", fact.Waiting{}))
	two, second := ledger.Stretch{Limit: 2}, ledger.Stretch{Limit: 2, From: start.Add(time.Hour), Until: start.Add(2 * time.Hour)}
	for name, c := range map[string]struct {
		search ledger.StaySearch
		wanted []plate.Plate
	}{
		"all":                    {ledger.StaySearch{Stretch: two}, append([]plate.Plate{""}, all...)},
		"part of a plate":        {ledger.StaySearch{Plate: "AR", Stretch: two}, all},
		"an hour":                {ledger.StaySearch{Stretch: second}, all[3:6]},
		"a part, inside, then":   {ledger.StaySearch{Plate: "CA", State: "inside", Stretch: second}, all[4:6]},
		"left":                   {ledger.StaySearch{State: "left", Stretch: two}, []plate.Plate{"CAR8", "CAR5", "CAR2"}},
		"owing":                  {ledger.StaySearch{State: ledger.Owing, Stretch: two}, []plate.Plate{"CAR5"}},
		"with no entry":          {ledger.StaySearch{State: "no_entry", Stretch: two}, []plate.Plate{""}},
		"a plate, on other days": {ledger.StaySearch{Plate: "CAR0", Stretch: second}, nil},
	} {
		want(t, name, slices.Concat(b.walk(c.search)...), c.wanted)
	}
}

func TestPaymentsAreListedOnceWhateverTheOrderOfTheirFacts(t *testing.T) {
	b := newBooks(t)
	car := b.park("AB123")
	pay := func(reference string, method fact.Method) fact.Fact {
		return b.fact(car, "AB123", fact.Paid{Reference: reference, Method: method, Amount: 100, Currency: "CNY", LeaveBy: fact.NoLeave})
	}
	first, second := pay("first", fact.Cash), pay("second", fact.StationCard)
	b.pass(time.Minute)
	b.deliver(pay("third", fact.Cash), pay("first", fact.Cash), second, first)
	list := func(method fact.Method) (references []string) {
		for page := (ledger.Stretch{Limit: 1}); ; {
			found, next, err := b.Takings(t.Context(), "central", method, page)
			must(t, err)
			if references, page.Before = append(references, found[0].Reference), next; next.String() == "" {
				return references
			}
		}
	}
	want(t, "all", list(""), []string{"third", "second", "first"})
	want(t, "cash", list(fact.Cash), []string{"third", "first"})
}

func TestAHistoryHasAllOfAStayAndIsItsLotsAlone(t *testing.T) {
	b := newBooks(t)
	car := b.park("AB123")
	order := b.order(car)
	twice := noticeFor(order)
	b.settle(twice)
	twice.ID = "again"
	b.settle(twice)
	ann := access.With(t.Context(), access.Actor{Name: "ann"})
	refund := func(typed string) error {
		return errorOf(b.RequestRefund(ann, orders.RefundRequest{Key: typed, Payment: noticeFor(order).ID, Typed: typed, Outside: true}, ledger.Refunder{}))
	}
	for _, typed := range []string{"1", " 1,5 ", "¥０.25", "0.05元"} {
		must(t, refund(typed))
	}
	for _, typed := range []string{"0", "-1", " ", "0.001", "$1", "one"} {
		wantError(t, refund(typed), orders.ErrAmount)
	}
	h := got(b.History(t.Context(), "central", car))(t)
	want(t, "facts, orders, refunds and exceptions", []int{len(h.Facts), len(h.Orders), len(h.Refunds), len(h.Exceptions)}, []int{6, 1, 4, 1})
	want(t, "what is kept", h.Paid, 500-100-150-25-5)
	want(t, "who refunded", []string{h.Refunds[0].By, h.Facts[5].Personal.By}, []string{"ann", "ann"})
	wantError(t, errorOf(b.History(t.Context(), "mall", car)), ledger.ErrNotFound)
}
