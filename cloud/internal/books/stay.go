package books

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// longestCounted bounds the work for a stay that was begun by a wrong clock.
const longestCounted = 366 * 24 * time.Hour

// OfStay returns all that a stay adds to the books. Each movement is dated when it happened,
// so a debt that is paid next month leaves this month as it was.
func OfStay(s stay.Stay, zone *time.Location) (entries []Entry) {
	var last Sums
	for _, moment := range moments(s) {
		standing := position(s.Before(moment.Add(1)))
		var moved Sums
		moved.Add(standing, 1)
		moved.Add(last, -1)
		moved.DebtsRaised, moved.DebtsCleared = max(moved.Owed, 0), max(-moved.Owed, 0)
		entries, last = append(entries, Entry{At: moment, Sums: moved}), standing
	}
	for _, v := range s.Validations {
		entries = append(entries, Entry{At: v.At, Sums: Sums{Validations: map[string]int64{v.Offer: 1}}})
	}
	if state := s.State(); state == stay.Inside || state == stay.Left {
		entries = append(entries, Entry{At: s.Entry.At, Sums: Sums{Entries: 1}})
		// Nobody knows how long a car stayed whose exit was missed.
		if !s.LacksExit() {
			entries = append(entries, Presence(s.Entry.At, s.Exit.At, zone)...)
		}
	}
	for i := range entries {
		entries[i].Currency = s.Currency
	}
	return entries
}

// OfFact returns what a fact adds that its stay does not show.
func OfFact(f fact.Fact) (Entry, bool) {
	opened, is := f.Body.(fact.Opened)
	return Entry{At: f.At, Sums: Sums{ManualOpenings: 1}}, is && opened.Reason == fact.ReasonStaff
}

// moments are those at which a stay's money moved, in order.
func moments(s stay.Stay) (all []time.Time) {
	for _, p := range s.Payments {
		all = append(all, p.At)
		for _, refund := range p.Refunds {
			all = append(all, refund.At)
		}
	}
	for _, w := range s.Waivers {
		all = append(all, w.At)
	}
	if s.Exit != nil {
		if all = append(all, s.Exit.At); !s.Exit.ReviewedAt.IsZero() {
			all = append(all, s.Exit.ReviewedAt)
		}
	}
	slices.SortFunc(all, time.Time.Compare)
	return slices.CompactFunc(all, time.Time.Equal)
}

// position is where a stay's money stands.
func position(s stay.Stay) Sums {
	sums := Sums{Paid: s.Paid, Takings: map[fact.Method]money.Amount{}}
	for _, p := range s.Payments {
		sums.Takings[p.Method] += p.Amount
		sums.Refunded += p.Amount - p.Kept()
		sums.Tax += p.TaxKept()
	}
	switch {
	case s.JoinedTo != uuid.Nil:
		sums.Overpaid = s.Paid
	case s.Exit == nil, s.Provider != "":
		// A fee is not final until the exit, and a provider's is known only from what was paid.
		sums.Charged = s.Paid
	default:
		exit := s.Exit
		sums.Charged, sums.Discounted, sums.PassValue = exit.Charged+exit.Waived+exit.Discounted, exit.Discounted, exit.Covered
		sums.Owed, sums.Overpaid = s.Due(exit.At), max(s.Paid-exit.Charged, 0)
		sums.Waived = exit.Waived + max(exit.Charged-s.Paid, 0) - sums.Owed
	}
	if s.Exit != nil && s.State() != stay.Unlisted {
		countExit(&sums, *s.Exit)
	}
	return sums
}

func countExit(sums *Sums, exit stay.Exit) {
	if exit.Reason == fact.ReasonMissed {
		sums.MissedExits = 1
		return
	}
	sums.Exits = 1
	if exit.Reason == fact.ReasonStaff {
		sums.ManualOpenings = 1
	}
	if exit.Covered > 0 || exit.Reason == fact.ReasonPass {
		sums.PassStays = 1
	}
}

// Presence returns an entry for each day of one car's time inside.
func Presence(from, until time.Time, zone *time.Location) (days []Entry) {
	const hour = int64(time.Hour / time.Second)
	for at, end := max(from.Unix(), until.Add(-longestCounted).Unix()), until.Unix(); at < end; {
		local := time.Unix(at, 0).In(zone)
		if len(days) == 0 || days[len(days)-1].At.Day() != local.Day() {
			days = append(days, Entry{At: local})
		}
		seconds := min(hour-int64(local.Minute()*60+local.Second()), end-at)
		days[len(days)-1].CarSeconds[local.Hour()] += seconds
		at += seconds
	}
	return days
}
