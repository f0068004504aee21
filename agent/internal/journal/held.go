package journal

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// maxHeld bounds memory, at weeks of a busy gate's exits.
	maxHeld = 50_000
	// MaxBorrowed is the part of that which a neighbour's facts may take. They can be fetched again.
	MaxBorrowed = 10_000
)

// heldFacts are the facts that wait in memory, in the order they came.
type heldFacts struct {
	facts   []fact.Fact
	byStay  map[uuid.UUID][]fact.Fact
	byPlate map[plate.Plate][]uuid.UUID
}

func (h *heldFacts) add(f fact.Fact) {
	if slices.ContainsFunc(h.byStay[f.Stay], func(held fact.Fact) bool { return held.ID == f.ID }) {
		return
	}
	if h.byStay == nil {
		h.byStay, h.byPlate = map[uuid.UUID][]fact.Fact{}, map[plate.Plate][]uuid.UUID{}
	}
	h.facts = append(h.facts, f)
	h.byStay[f.Stay] = append(h.byStay[f.Stay], f)
	if p := f.Personal.Plate; f.Stay != uuid.Nil && !slices.Contains(h.byPlate[p], f.Stay) {
		h.byPlate[p] = append(h.byPlate[p], f.Stay)
	}
}

// release forgets the first n facts, which are now stored.
func (h *heldFacts) release(n int) {
	if n == 0 {
		return
	}
	rest := h.facts[n:]
	*h = heldFacts{}
	for _, f := range rest {
		h.add(f)
	}
}

// Hold keeps facts in memory until they can be stored, as long as fewer than limit wait there.
func (j *Journal) Hold(facts []fact.Fact, limit int) {
	j.mu.Lock()
	for _, f := range facts {
		if len(j.held.facts) < limit {
			j.held.add(f)
		}
	}
	j.mu.Unlock()
	j.Changed()
}

// Held counts the facts that wait in memory.
func (j *Journal) Held() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.held.facts)
}

// Stay returns a stay with its stored and held facts.
func (j *Journal) Stay(id uuid.UUID) (stay.Stay, error) {
	holding := j.Held() > 0
	s, err := j.fold(id)
	// The store has seen only what is on disk of the pass's other cars.
	if holding && s.Cover != nil {
		s.Cover = j.Cover(s)
	}
	return s, err
}

func (j *Journal) fold(id uuid.UUID) (stay.Stay, error) {
	j.mu.Lock()
	held := slices.Clip(j.held.byStay[id])
	j.mu.Unlock()
	s, err := j.Store.Stay(id, held...)
	return s, j.noteDamage(err)
}

// Listed returns a stay, or nil if it is not listed or cannot be read.
func (j *Journal) Listed(id uuid.UUID) *stay.Stay {
	if s, err := j.Stay(id); err == nil && s.State() != stay.Unlisted {
		return &s
	}
	return nil
}

// Latest returns a plate's latest stay, or nil if it has none or none can be read.
func (j *Journal) Latest(p plate.Plate) *stay.Stay {
	j.mu.Lock()
	ids, holding := slices.Clip(j.held.byPlate[p]), len(j.held.facts) > 0
	j.mu.Unlock()
	stored, err := j.Store.Latest(p)
	if j.noteDamage(err) != nil || !holding {
		return stored
	}
	if stored != nil {
		ids = append(ids, stored.ID)
	}
	var latest *stay.Stay
	for _, id := range ids {
		s, err := j.Stay(id)
		if err == nil && s.Plate == p && s.State() != stay.Unlisted && (latest == nil || stay.NewestFirst(s, *latest) < 0) {
			latest = &s
		}
	}
	return latest
}

// withHeld returns the stays of some plates as held facts leave them: those given, and any others that such facts name.
func (j *Journal) withHeld(stored []stay.Stay, plates []plate.Plate) (stays []stay.Stay) {
	var ids []uuid.UUID
	for _, s := range stored {
		ids = append(ids, s.ID)
	}
	j.mu.Lock()
	for _, p := range plates {
		ids = append(ids, j.held.byPlate[p]...)
	}
	j.mu.Unlock()
	slices.SortFunc(ids, func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
	for _, id := range slices.Compact(ids) {
		if s, err := j.fold(id); err == nil && slices.Contains(plates, s.Plate) {
			stays = append(stays, s)
		}
	}
	return stays
}

// Search is the store's, with held facts applied to the stays that it finds.
func (j *Journal) Search(p plate.Plate, limit int) ([]stay.Stay, error) {
	holding := j.Held() > 0
	stays, err := j.Store.Search(p, limit)
	for i := 0; holding && err == nil && i < len(stays); i++ {
		stays[i], err = j.Stay(stays[i].ID)
	}
	return stays, j.noteDamage(err)
}

func (j *Journal) noteDamage(err error) error {
	if err != nil {
		j.Alarms.Raise(alarm.Alarm{Code: alarm.Store, Subject: "read", Severity: alarm.Critical, Text: fmt.Sprintf(
			"Some records cannot be read (%v). Let cars out by hand where needed. Restarting the gate rebuilds them.", err)})
	}
	return err
}
