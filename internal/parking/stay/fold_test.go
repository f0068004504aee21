package stay_test

import (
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
	}).Draw(t, "body"))
	f.Personal.Plate = rapid.SampledFrom([]plate.Plate{"", "A1", "B2"}).Draw(t, "plate")
	return f
})

func TestTheFoldIgnoresOrderAndRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		facts := rapid.SliceOfN(anyFact, 1, 20).Draw(t, "facts")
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
