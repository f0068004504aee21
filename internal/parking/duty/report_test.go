package duty_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// fold takes a nil body for a damaged fact.
func fold(bodies ...fact.Body) duty.Report {
	return duty.Fold(duty.Period{}, func(yield func(fact.Fact, error) bool) {
		for _, body := range bodies {
			var damage error
			if body == nil {
				damage = errors.New("damaged")
			}
			yield(fact.Fact{Body: body, Personal: fact.Personal{By: "Sam"}}, damage)
		}
	})
}

func TestWhereEachFactStandsInAReport(t *testing.T) {
	at := time.Unix(1e9, 0)
	for _, c := range []struct {
		body fact.Body
		want string
	}{
		{fact.Opened{Reason: fact.ReasonStaff}, "manual opened 0"},
		{fact.Exited{Reason: fact.ReasonStaff, Charged: 1, Waived: 500}, "manual opened 500"},
		{fact.Exited{Reason: fact.ReasonStaff, Command: ids.New()}, "manual opened_remotely 0"},
		{fact.Opened{Reason: fact.ReasonTest}, "manual tested 0"},
		{fact.Waived{Amount: 300}, "waivers waived 300"},
		{fact.Held{Until: at}, "held held 0"},
		{fact.Held{}, "held hold_ended 0"},
		{fact.Exited{Reason: fact.ReasonHeld, Waived: 500}, "held let_through 500"},
		{fact.Extended{LeaveBy: at}, "other extended 0"},
		{fact.Entered{Since: at}, "other backdated 0"},
		{fact.Reviewed{Charged: 200}, "other reviewed 200"},
		{fact.Counted{Cars: 3}, "other counted 0"},
		{fact.Validated{}, "other validated 0"},
		{fact.Corrected{ByStaff: true}, "other corrected 0"},
		{fact.Undone{}, "other undone 0"},
		{fact.Exited{Reason: fact.ReasonOffline, Charged: 700}, "offline released 700"},
		{fact.Opened{Reason: fact.ReasonUncommanded}, "uncommanded rose 0"},
		{fact.Crossed{}, "uncommanded crossed 0"},
		{fact.Crossed{Held: true}, "held let_through 0"},
		{fact.Identified{}, "other identified 0"},
		{fact.Exited{Reason: fact.ReasonStaff, Waived: 500, Waivers: 300}, "manual opened 200"},
		{fact.Exited{Reason: fact.ReasonOffline, JoinedFrom: ids.New()}, ""},
		{fact.Entered{}, ""},
		{fact.Corrected{}, ""},
		{fact.Exited{Reason: fact.ReasonPaid}, ""},
		{fact.Opened{Reason: fact.ReasonReadAgain}, ""},
		{fact.Paid{Method: fact.StationCash, Amount: 5}, ""},
		{fact.Unknown{Name: "later"}, ""},
	} {
		report, got := fold(c.body), ""
		for _, s := range report.Sections {
			for _, e := range s.Entries {
				got += fmt.Sprintf("%s %s %d", s.Topic, e.Act, s.Amount)
			}
		}
		if got != c.want || report.Empty() != (c.want == "") {
			t.Errorf("%T%+[1]v: got %q, want %q", c.body, got, c.want)
		}
	}
}

func TestALongListIsCutButItsSumsAreWhole(t *testing.T) {
	bodies := []fact.Body{nil}
	for range duty.MaxListed + 5 {
		bodies = append(bodies, fact.Waived{Amount: 2})
	}
	report := fold(bodies...)
	waivers := report.Sections[1]
	if diff := cmp.Diff([]int{1000, 1005, 2010, 1}, []int{len(waivers.Entries), waivers.Count, int(waivers.Amount), report.Unreadable}); diff != "" {
		t.Error(diff)
	}
}
