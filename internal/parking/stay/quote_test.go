package stay_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestWhatAStayOwes(t *testing.T) {
	waiting, released := at(59, fact.Waiting{}), at(60, fact.Exited{Reason: fact.ReasonOffline, Charged: 500})
	unknownTariff := at(0, fact.Entered{Tariff: "later"})
	for name, test := range map[string]struct {
		stay stay.Stay
		now  int
		want money.Amount
	}{
		"unpaid":                            {fold(entered), 61, 1000},
		"a clock that reads before entry":   {fold(entered), -5, 0},
		"entered with no tariff":            {fold(at(0, fact.Entered{})), 600, 0},
		"paid, at leave_by":                 {fold(entered, paid(55, "a", 500)), 70, 0},
		"paid, after leave_by":              {fold(entered, paid(55, "a", 500)), 71, 500},
		"overpaid":                          {fold(entered, paid(5, "a", 2000)), 71, 0},
		"paid, with the tariff unknown":     {fold(unknownTariff, paid(55, "a", 1)), 70, 0},
		"frozen":                            {fold(entered, waiting), 68, 500},
		"thawed by time":                    {fold(entered, waiting), 69, 1000},
		"thawed by backing out":             {fold(entered, waiting, at(60, fact.BackedOut{})), 61, 1000},
		"a debt does not grow":              {fold(entered, released), 6000, 500},
		"a debt paid late":                  {fold(entered, released, paid(900, "a", 500)), 6000, 0},
		"paid before a release, unheard of": {fold(entered, released, paid(50, "a", 300)), 6000, 0},
	} {
		quote, err := test.stay.Quote(minute(test.now))
		var sum money.Amount
		for _, line := range quote.Lines {
			sum += line.Amount
		}
		if err != nil || quote.Amount != test.want || sum != test.want {
			t.Errorf("%s: got %+v, %v; want %d", name, quote, err, test.want)
		}
	}
	for _, s := range []stay.Stay{fold(unknownTariff), fold(paid(0, "a", 500))} {
		if quote, err := s.Quote(minute(60)); !errors.Is(err, stay.ErrUnpriced) {
			t.Errorf("got %+v, %v for a stay that cannot be priced", quote, err)
		}
	}
}

func TestWhatIsLeftOwingAfterAnExit(t *testing.T) {
	overstayed := []fact.Fact{entered, paid(10, "a", 500)}
	for reason, want := range map[fact.Reason]struct{ charged, waived, due money.Amount }{
		fact.ReasonOffline: {1500, 0, 1000}, fact.ReasonStaff: {500, 1000, 0}, fact.ReasonMissed: {500, 0, 0},
	} {
		exited := fold(overstayed...).Close("out", reason, minute(150))
		due := fold(append(overstayed, at(150, exited))...).Due(minute(900))
		if exited.Charged != want.charged || exited.Waived != want.waived || due != want.due {
			t.Errorf("%s: %+v, owing %d", reason, exited, due)
		}
	}
}

func TestAListShowsAbsentTimesAsNull(t *testing.T) {
	list := stay.ListOf([]stay.Stay{fold(entered), fold(entered)}, 1, minute(30))
	encoded, _ := json.Marshal(list)
	for _, want := range []string{`"entered_at":"2026-03-01T08:00:00Z"`, `"exited_at":null`, `"due":500`, `"paid":0`, `"leave_by":null`, `"more":true`} {
		if strings.Count(string(encoded), want) != 1 {
			t.Errorf("want one %s in %s", want, encoded)
		}
	}
	if encoded, _ := json.Marshal(stay.ListOf(nil, 1, minute(0))); string(encoded) != `{"stays":[],"more":false}` {
		t.Errorf("got %s", encoded)
	}
}
