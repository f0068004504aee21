package stay_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func minute(n int) time.Time { return time.Date(2026, 3, 1, 8, n, 0, 0, time.UTC) }

func at(n int, body fact.Body) fact.Fact {
	return fact.Fact{Header: fact.Header{ID: ids.New(), At: minute(n)}, Body: body}
}

func paid(n int, reference string, amount money.Amount) fact.Fact {
	return at(n, fact.Paid{Reference: reference, Amount: amount, Currency: "CNY", LeaveBy: minute(n + 15)})
}

var entered = at(0, fact.Entered{Tariff: "hourly", Currency: "CNY"})

// fold prices at 5.00 for each started hour.
func fold(facts ...fact.Fact) stay.Stay {
	s := stay.Fold(uuid.UUID{1}, facts)
	if s.Tariff == "hourly" {
		s.Rules = &tariff.Tariff{Currency: "CNY", Steps: []tariff.Step{{Every: time.Hour, Price: 500}}}
	}
	return s
}

// anyFact draws from so few values that facts often share a time or a reference, and contradict each other.
var anyFact = rapid.Custom(func(t *rapid.T) fact.Fact {
	n := rapid.IntRange(0, 3).Draw(t, "minute")
	name := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name")
	amount := rapid.SampledFrom([]money.Amount{500, 700}).Draw(t, "amount")
	f := at(n, rapid.SampledFrom([]fact.Body{
		fact.Entered{Lane: name, Tariff: tariff.Hash(name), Currency: money.Currency(name)}, paid(n, name, amount).Body,
		fact.Waiting{}, fact.BackedOut{}, fact.Opened{}, fact.Unknown{Name: "later"}, fact.Joined{To: uuid.UUID{name[0]}},
		fact.Exited{Lane: name, Reason: fact.ReasonOffline, Charged: amount}, fact.Exited{Reason: fact.ReasonMissed},
		fact.Entered{Watched: true, Replaces: uuid.UUID{name[0]}}, fact.Entered{Flat: &amount}, fact.Crossed{}, fact.Corrected{},
		fact.Exited{Watched: true, Match: fact.MatchNear}, fact.Exited{Reason: fact.ReasonMissed, Review: amount}, fact.Reviewed{Charged: amount},
		fact.Waived{Amount: amount}, fact.Extended{LeaveBy: minute(n + 5)}, fact.Entered{Since: minute(-n)},
		fact.Validated{Offer: name, Amount: amount}, fact.Refunded{Reference: fmt.Sprint(n), Payment: name, Amount: amount / 2},
	}).Draw(t, "body"))
	f.Personal.Plate = rapid.SampledFrom([]plate.Plate{"", "A1", "B2"}).Draw(t, "plate")
	return f
})

func TestTheFoldIgnoresOrderAndRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		facts := rapid.SliceOfN(anyFact, 1, 20).Draw(t, "facts")
		for _, about := range rapid.SliceOfN(rapid.SampledFrom(facts), 0, 6).Draw(t, "referred to") {
			body := rapid.SampledFrom([]fact.Body{fact.Passed{Of: about.ID}, fact.BackedOut{Voids: about.ID}, fact.Undone{Of: about.ID}, fact.Rebilled{Of: about.ID}}).Draw(t, "reference")
			facts = append(facts, at(rapid.IntRange(0, 3).Draw(t, "minute"), body))
		}
		repeats := rapid.SliceOf(rapid.SampledFrom(facts)).Draw(t, "repeats")
		arrived := rapid.Permutation(slices.Concat(facts, repeats)).Draw(t, "arrived")
		if diff := cmp.Diff(fold(facts...), fold(arrived...)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAPaymentCountsOnceAndTheLatestLeaveByHolds(t *testing.T) {
	s := fold(paid(10, "a", 500), paid(30, "a", 500), paid(20, "b", 200))
	if s.Paid != 700 || s.LeaveBy != minute(45) {
		t.Errorf("paid %d, to leave by %v", s.Paid, s.LeaveBy)
	}
}

func TestStates(t *testing.T) {
	left, missed := at(9, fact.Exited{Reason: fact.ReasonFree}), at(5, fact.Exited{Reason: fact.ReasonMissed})
	stranger := at(9, fact.Exited{Reason: fact.ReasonStaff, NoEntry: true})
	for name, test := range map[string]struct {
		stay                  stay.Stay
		state                 stay.State
		lacksEntry, lacksExit bool
	}{
		"a payment alone":              {fold(paid(1, "a", 500)), stay.Unlisted, false, false},
		"entered":                      {fold(entered), stay.Inside, false, true},
		"left":                         {fold(entered, left), stay.Left, false, false},
		"exit missed":                  {fold(entered, missed), stay.Left, false, true},
		"a seen exit outranks a guess": {fold(entered, missed, left), stay.Left, false, false},
		"the entry is on its way":      {fold(left), stay.NoEntry, false, false},
		"no gate knew of an entry":     {fold(stranger), stay.NoEntry, true, false},
		"joined to another":            {fold(stranger, at(10, fact.Joined{To: uuid.UUID{2}})), stay.Unlisted, false, false},
	} {
		if s := test.stay; s.State() != test.state || s.LacksEntry() != test.lacksEntry || s.LacksExit() != test.lacksExit {
			t.Errorf("%s: %s, lacking entry %v and exit %v", name, s.State(), s.LacksEntry(), s.LacksExit())
		}
	}
}

func TestLaterFactsMendAStayWhateverTheirClocksSay(t *testing.T) {
	watched, left := at(5, fact.Entered{Watched: true}), at(9, fact.Exited{Reason: fact.ReasonPaid, Charged: 500})
	missed := at(9, fact.Exited{Reason: fact.ReasonMissed, Review: 9000})
	misread, corrected := entered, at(-1, fact.Corrected{})
	misread.Personal.Plate, corrected.Personal.Plate = "A8", "AB"
	reopened := fold(entered, paid(8, "a", 500), left, at(0, fact.BackedOut{Voids: left.ID}))
	reviewed := fold(entered, missed, at(1, fact.Reviewed{Charged: 700}), at(2, fact.Reviewed{Charged: 900}))
	for name, test := range map[string]struct{ got, want string }{
		"with no loop":         {string(fold(entered).Entry.Proof), "assumed"},
		"watched":              {string(fold(watched).Entry.Proof), "unconfirmed"},
		"passed":               {string(fold(watched, at(0, fact.Passed{Of: watched.ID})).Entry.Proof), "passed"},
		"an entry voided":      {string(fold(watched, at(0, fact.BackedOut{Voids: watched.ID})).State()), "unlisted"},
		"an exit voided":       {fmt.Sprint(reopened.State(), " ", reopened.Paid), "inside 500"},
		"a missed exit undone": {string(fold(entered, missed, at(0, fact.Undone{Of: missed.ID})).State()), "inside"},
		"corrected":            {string(fold(misread, corrected).Plate), "AB"},
		"awaiting review":      {fmt.Sprint(fold(entered, missed).Due(minute(20))), "0"},
		"reviewed twice":       {fmt.Sprint(reviewed.Due(minute(20)), reviewed.Exit.Review), "700 0"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", name, test.got, test.want)
		}
	}
}
