package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// settleWithin is how long the stores are given to agree, once the last car has left.
const settleWithin = 20 * time.Second

// place is a lane of a gate.
type place struct{ Gate, Lane string }

// witness is what one car's driver saw, with no word from any store.
type witness struct {
	Plate string
	// Entered and Left are where an arm lifted for it, if one did.
	Entered, Left place
	Paid          money.Amount
	// Trouble is why it could not pay.
	Trouble error
}

// records are what the stores hold of one plate.
type records struct {
	// Stays is by store, and Facts are those of the cloud's stays.
	Stays map[string][]stay.Summary
	Facts []fact.Fact
}

// ChaosTally counts an entry, a payment or an exit once for each store that lacks it, or has it twice.
type ChaosTally struct {
	Cars     int `json:"cars"`
	Payments int `json:"payments"`
	Pulses   int `json:"pulses"`

	Lost       int `json:"lost"`
	Duplicated int `json:"duplicated"`
	// UnexplainedPulses came with no car at the arm, or for a car with no recorded reason to open that arm.
	UnexplainedPulses int `json:"unexplained_pulses"`
	// Stranded cars never got out.
	Stranded int `json:"stranded"`
	// Reopened counts the recorded second openings, for cars whose first pulse died with the gate.
	Reopened int      `json:"reopened"`
	Findings []string `json:"findings,omitempty"`
}

func (t *ChaosTally) find(count *int, n int, format string, values ...any) {
	if n > 0 {
		*count += n
		t.Findings = append(t.Findings, fmt.Sprintf(format, values...))
	}
}

func (t *ChaosTally) addStrays(at place, n int) {
	t.Pulses += n
	t.find(&t.UnexplainedPulses, n, "%d pulses at %v with no car there", n, at)
}

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (t *ChaosTally) addCar(w witness, r records) {
	entered, left := oneIf(w.Entered != place{}), oneIf(w.Left != place{})
	t.Cars, t.Payments, t.Pulses = t.Cars+1, t.Payments+oneIf(w.Paid > 0), t.Pulses+entered+left
	t.find(&t.Stranded, 1-left, "%s never got out: entered at %v, paid %d, trouble %v", w.Plate, w.Entered, w.Paid, w.Trouble)
	for _, store := range slices.Sorted(maps.Keys(r.Stays)) {
		var entries, exits int
		var paid money.Amount
		for _, s := range r.Stays[store] {
			entries, exits, paid = entries+oneIf(s.EnteredAt != nil), exits+oneIf(s.ExitedAt != nil), paid+s.Paid
		}
		const differs = "%s made %d entries and %d exits and paid %d, but %s has %d, %d and %d"
		values := []any{w.Plate, entered, left, w.Paid, store, entries, exits, paid}
		t.find(&t.Lost, oneIf(entries < entered)+oneIf(exits < left)+oneIf(paid < w.Paid), differs, values...)
		t.find(&t.Duplicated, oneIf(entries > 1)+oneIf(exits > 1)+oneIf(paid > w.Paid), differs, values...)
	}

	// A fold takes one entry and one exit however many there are, so only the facts show a second.
	reasons, passages := map[place]bool{}, map[uuid.UUID]int{}
	for _, f := range r.Facts {
		switch body := f.Body.(type) {
		case fact.Entered:
			reasons[place{f.Gate, body.Lane}] = true
		case fact.Exited:
			reasons[place{f.Gate, body.Lane}] = true
		case fact.Opened:
			t.Reopened++
			continue
		default:
			continue
		}
		passages[f.Stay]++
	}
	for of, n := range passages {
		t.find(&t.Duplicated, n-2, "%s has %d entries and exits in stay %s", w.Plate, n, of)
	}
	for _, at := range []place{w.Entered, w.Left} {
		t.find(&t.UnexplainedPulses, oneIf(at != place{} && !reasons[at]), "the arm at %v lifted for %s with no recorded reason", at, w.Plate)
	}
}

// audit reads every store's record of every car, and reads again those that lack something until they have had time to settle.
func (s *chaosSite) audit(ctx context.Context, trips []*trip) (tally ChaosTally, err error) {
	deadline := time.Now().Add(settleWithin)
	// The last cars' facts are the ones that may still be on their way.
	for _, t := range slices.Backward(trips) {
		var r records
		for settled := false; !settled; {
			if r, err = s.recordsOf(ctx, t.Plate); err != nil {
				return tally, fmt.Errorf("read the records of %s: %w", t.Plate, err)
			}
			var alone ChaosTally
			alone.addCar(t.witness, r)
			settled = alone.Lost == 0 || time.Now().After(deadline) || !rig.Pause(ctx, retryEvery)
		}
		tally.addCar(t.witness, r)
	}
	for _, b := range s.booths {
		tally.addStrays(b.in.place, b.in.strayPulses())
		tally.addStrays(b.out.place, b.out.strayPulses())
	}
	return tally, nil
}

func (s *chaosSite) recordsOf(ctx context.Context, plate string) (r records, err error) {
	cloud := s.cloud.Load()
	r.Stays = map[string][]stay.Summary{}
	for _, b := range s.booths {
		if r.Stays["gate "+b.in.place.Gate], err = b.gate.Load().Stays(ctx, plate); err != nil {
			return r, err
		}
	}
	if r.Stays["the cloud"], err = cloud.Stays(ctx, chaosLot.Name(), plate); err != nil {
		return r, err
	}
	for _, found := range r.Stays["the cloud"] {
		history, err := rig.Get[struct{ Facts []json.RawMessage }](ctx, cloud.Client, fmt.Sprintf("/lots/%s/stays/%s", chaosLot.Name(), found.ID))
		if err != nil {
			return r, err
		}
		for _, record := range history.Facts {
			f, err := fact.Decode(record)
			if err != nil {
				return r, err
			}
			r.Facts = append(r.Facts, f)
		}
	}
	return r, nil
}
