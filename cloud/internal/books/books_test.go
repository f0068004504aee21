package books_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func on(day int, body fact.Body) fact.Fact {
	return fact.Fact{Header: fact.Header{ID: ids.New(), At: time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC)}, Body: body}
}

func paid(day int, reference string) fact.Fact {
	f := on(day, nil)
	f.Body = fact.Paid{Reference: reference, Amount: 500, Tax: 50, LeaveBy: f.At.Add(time.Minute)}
	return f
}

// movements writes each day's money as "day: charged = paid + discounted + waived + owed - overpaid, tax".
func movements(facts ...fact.Fact) string {
	var days []string
	for _, e := range books.OfStay(stay.Fold(ids.New(), facts), time.UTC) {
		if line := fmt.Sprintf("%d=%d+%d+%d+%d-%d,%d", e.Charged, e.Paid, e.Discounted, e.Waived, e.Owed, e.Overpaid, e.Tax); line != "0=0+0+0+0-0,0" {
			days = append(days, fmt.Sprintf("%d: %s", e.At.Day(), line))
		}
	}
	return strings.Join(days, "; ")
}

func TestEachMovementIsDatedWhenItHappened(t *testing.T) {
	in, out := on(1, fact.Entered{}), on(3, fact.Exited{Reason: fact.ReasonPaid, Charged: 500})
	refund := on(4, fact.Refunded{Reference: "r", Payment: "a", Amount: 500})
	for name, test := range map[string]struct{ got, want string }{
		"paid the day before leaving": {movements(in, paid(2, "a"), out), "2: 500=500+0+0+0-0,50"},
		"paid twice, and refunded": {
			movements(in, paid(2, "a"), paid(2, "b"), out, refund), "2: 1000=1000+0+0+0-0,100; 3: -500=0+0+0+0-500,0; 4: 0=-500+0+0+0--500,-50",
		},
		"refunded as a kindness": {movements(in, paid(2, "a"), out, refund), "2: 500=500+0+0+0-0,50; 4: 0=-500+0+500+0-0,-50"},
		"paid after staff had waived it": {
			movements(in, on(3, fact.Exited{Reason: fact.ReasonStaff, Waived: 500}), paid(4, "a")), "3: 500=0+0+500+0-0,0; 4: 0=500+0+0+0-500,50",
		},
		"a missed exit, charged on review": {
			movements(in, on(3, fact.Exited{Reason: fact.ReasonMissed, Review: 9000}), on(5, fact.Reviewed{Charged: 700})), "5: 700=0+0+0+700-0,0",
		},
		"a debt, half waived before an exit that knew nothing of it, and half later": {
			movements(in, on(2, fact.Waived{Amount: 250}), on(3, fact.Exited{Reason: fact.ReasonOffline, Charged: 500}), on(5, fact.Waived{Amount: 250})),
			"3: 500=0+0+250+250-0,0; 5: 0=0+0+250+-250-0,0",
		},
		"part waived, and the rest a debt": {
			movements(in, on(2, fact.Waived{Amount: 200}), on(3, fact.Exited{Reason: fact.ReasonOffline, Charged: 300, Waived: 200, Waivers: 200})), "3: 500=0+0+200+300-0,0",
		},
		"at a provider's lot": {
			movements(on(1, fact.Entered{Provider: "acme"}), paid(2, "a"), on(3, fact.Exited{Reason: fact.ReasonProvider})), "2: 500=500+0+0+0-0,50",
		},
	} {
		if test.got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, test.got, test.want)
		}
	}
}

func TestOneCarIsOneCarOnDaysWhenTheClocksChange(t *testing.T) {
	for name, date := range map[string]books.Date{"America/New_York": "2026-11-01", "America/Santiago": "2026-09-06", "Australia/Lord_Howe": "2026-10-04", "Asia/Kathmandu": "2026-03-01"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		account := books.Account{Zone: zone, Days: map[books.Date]*books.Sums{}}
		later := date.End(zone).Add(30 * time.Hour)
		for _, e := range books.Presence(date.Start(zone).Add(-30*time.Hour), later, zone) {
			account.Add(e)
		}
		var report books.Report
		report.Add(books.Query{From: date, To: date, By: books.ByDay}, account, later)
		if row := report.Rows[0]; row.MeanInside != 1 || row.PeakInside != 1 || books.DateOf(date.Start(zone), zone) != date {
			t.Errorf("%s: a mean of %v and a peak of %v, from %v", name, row.MeanInside, row.PeakInside, date.Start(zone))
		}
	}
}

func TestQueriesThatAreRefused(t *testing.T) {
	for want, q := range map[string]books.Query{
		"is not a date":  {From: "01/02/2026", To: "2026-03-01"},
		"is before":      {From: "2026-03-02", To: "2026-03-01"},
		"732 days":       {From: "0001-01-01", To: "9999-12-31"},
		"or by=month":    {From: "2026-01-01", To: "2026-12-31", By: books.ByDay},
		`"2026-02-30" i`: {From: "2026-02-01", To: "2026-02-30"},
	} {
		if err := q.Check(200); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", q, err, want)
		}
	}
}
