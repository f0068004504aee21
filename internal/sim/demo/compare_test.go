package demo

import (
	"maps"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestWhatCountsAsLost(t *testing.T) {
	at, id, other := time.Now(), uuid.New(), uuid.New()
	whole := stays{id: {ID: id, Plate: "A1", EnteredAt: &at, ExitedAt: &at, Paid: 500}}
	truth := scene{cars: []car{{EnteredAs: "A1", LeftAs: "A1", Paid: 500, Stay: id}, {Plate: "TAILGATER"}}}
	changed := func(change func(*stay.Summary)) stays {
		s := whole[id]
		change(&s)
		return stays{id: s}
	}
	doubled := maps.Clone(whole)
	doubled[other] = stay.Summary{ID: other, Plate: "A1", EnteredAt: &at}
	paidTwice, noExit := changed(func(s *stay.Summary) { s.Paid = 1000 }), changed(func(s *stay.Summary) { s.ExitedAt = nil })

	if got, want := reckon(truth, whole, whole), (Summary{Entered: 1, Paid: 1, Exited: 1}); got != want {
		t.Errorf("stores that agree give %v, want %v", got, want)
	}
	fan := scene{cars: []car{{Plate: "A1", Bay: "B7", EnteredAs: "A1", LeftAs: "A1"}}}
	booked := changed(func(s *stay.Summary) { s.Booked = true })
	if known, unknown := reckon(fan, booked, booked), reckon(fan, whole, whole); known.Lost != 0 || known.Event.Arrived != 1 || unknown.Lost != 1 {
		t.Errorf("a booked car gives %v, and %v if the stores miss its booking", known, unknown)
	}
	for name, both := range map[string][2]stays{
		"the cloud lacks it": {whole, {}}, "the gate lacks it": {{}, whole}, "both lack it": {{}, {}},
		"the cloud lacks the exit": {whole, noExit}, "both lack the exit": {noExit, noExit},
		"both have it twice": {doubled, doubled}, "both count the payment twice": {paidTwice, paidTwice},
	} {
		if got := reckon(truth, both[0], both[1]); got.Lost == 0 {
			t.Errorf("%s, and nothing counts as lost: %v", name, got)
		}
	}
}
