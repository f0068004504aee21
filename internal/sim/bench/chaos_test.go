package bench

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestChaosCountsWhatIsLostDoubledOrUnexplained(t *testing.T) {
	now, id := time.Now(), ids.New()
	written := func(gate string, body fact.Body) fact.Fact {
		return fact.Fact{Header: fact.Header{Stay: id, Gate: gate}, Body: body}
	}
	whole := stay.Summary{ID: id, EnteredAt: &now, ExitedAt: &now, Paid: 500}
	type counts struct{ lost, duplicated, unexplained, stranded int }
	for name, c := range map[string]struct {
		spoil func(*witness, *records)
		want  counts
	}{
		"all is well":             {func(*witness, *records) {}, counts{}},
		"a gate lacks the stay":   {func(_ *witness, r *records) { r.Stays["gate"] = nil }, counts{lost: 3}},
		"a payment is missing":    {func(_ *witness, r *records) { r.Stays["cloud"][0].Paid = 0 }, counts{lost: 1}},
		"an exit is missing":      {func(_ *witness, r *records) { r.Stays["gate"][0].ExitedAt = nil }, counts{lost: 1}},
		"a payment counts twice":  {func(_ *witness, r *records) { r.Stays["gate"][0].Paid = 1000 }, counts{duplicated: 1}},
		"one entry has two stays": {func(_ *witness, r *records) { r.Stays["gate"] = []stay.Summary{whole, {EnteredAt: &now}} }, counts{duplicated: 1}},
		"one stay has two exits":  {func(_ *witness, r *records) { r.Facts = append(r.Facts, r.Facts[1]) }, counts{duplicated: 1}},
		"the exit has no reason":  {func(_ *witness, r *records) { r.Facts = r.Facts[:1] }, counts{unexplained: 1}},
		"another arm lifted":      {func(w *witness, _ *records) { w.Left.Gate = "north" }, counts{unexplained: 1}},
		"the arm stayed down":     {func(w *witness, _ *records) { w.Left = place{} }, counts{stranded: 1}},
		"it was opened for again": {func(_ *witness, r *records) { r.Facts = append(r.Facts, written("south", fact.Opened{Lane: "out"})) }, counts{}},
	} {
		w := witness{Plate: "AB123", Entered: place{"north", "in"}, Left: place{"south", "out"}, Paid: 500}
		r := records{
			Stays: map[string][]stay.Summary{"gate": {whole}, "cloud": {whole}},
			Facts: []fact.Fact{written("north", fact.Entered{Lane: "in"}), written("south", fact.Exited{Lane: "out"})},
		}
		c.spoil(&w, &r)
		var tally ChaosTally
		tally.addCar(w, r)
		got := counts{tally.Lost, tally.Duplicated, tally.UnexplainedPulses, tally.Stranded}
		if got != c.want || (len(tally.Findings) == 0) != (c.want == counts{}) {
			t.Errorf("%s: got %+v with %q, want %+v", name, got, tally.Findings, c.want)
		}
	}
}

func TestChaosCountsASecondPulseForOneCar(t *testing.T) {
	var a arm
	a.stand(make(chan struct{}))
	a.pulsed()
	a.pulsed()
	var tally ChaosTally
	if tally.addStrays(a.place, a.strayPulses()); tally.UnexplainedPulses != 1 {
		t.Errorf("got %+v, want one unexplained pulse", tally)
	}
}
