// Package match finds the car that a misread plate belongs to. It is pure: no I/O and no clock.
package match

import (
	"cmp"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

const (
	// matchLimit is the costliest misread that is ever matched without a person.
	matchLimit cost = 17
	// lead is how much likelier the best plate must be than the next: about three times.
	lead evidence = 1.1
	// showLimit is the costliest misread that is offered to staff, and showSpread how far it may trail the best.
	showLimit  cost = 35
	showSpread cost = 15

	maxCandidates = 3
	// shortlist is the least number of plates that get the full comparison.
	shortlist = 32
)

// Result is what a read may be.
type Result struct {
	// Match is empty if no plate is near enough, or if the read is ambiguous.
	Match plate.Plate
	// Near says that Match differs from the read.
	Near bool
	// Ambiguous says that several plates are near enough and none leads.
	Ambiguous bool
	// Candidates are the plates worth showing to staff, best first, and at most three.
	Candidates []plate.Plate
}

// Index is the multiset of plates inside. Its zero value is ready, and it is safe for concurrent use.
type Index struct {
	mu    sync.RWMutex
	cars  []car
	place map[plate.Plate]int
}

type car struct {
	plate  plate.Plate
	text   []glyph
	copies int
}

// Add records one more car with a plate. A car with no plate is ignored.
func (ix *Index) Add(p plate.Plate) {
	if p == "" {
		return
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if i, ok := ix.place[p]; ok {
		ix.cars[i].copies++
		return
	}
	if ix.place == nil {
		ix.place = map[plate.Plate]int{}
	}
	ix.place[p] = len(ix.cars)
	ix.cars = append(ix.cars, car{plate: p, text: glyphs(p), copies: 1})
}

// Remove undoes one Add. It ignores a plate that is not inside.
func (ix *Index) Remove(p plate.Plate) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	i, ok := ix.place[p]
	if !ok {
		return
	}
	if ix.cars[i].copies--; ix.cars[i].copies > 0 {
		return
	}
	last := len(ix.cars) - 1
	ix.cars[i] = ix.cars[last]
	ix.place[ix.cars[i].plate] = i
	ix.cars = slices.Delete(ix.cars, last, last+1)
	delete(ix.place, p)
}

// Match returns the plate itself if it is inside. Otherwise it matches the nearest plate, if that
// leads the next and is too alike for chance. The order in which cars came makes no difference.
func (ix *Index) Match(read plate.Plate) Result {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	if _, ok := ix.place[read]; ok {
		return Result{Match: read, Candidates: []plate.Plate{read}}
	}
	r := newReading(read)
	near := ix.nearest(r)
	if len(near) == 0 {
		return Result{}
	}
	var result Result
	best := near[0]
	for _, n := range near {
		if n.cost-best.cost <= showSpread {
			result.Candidates = append(result.Candidates, n.plate)
		}
	}
	if best.cost > matchLimit {
		return result
	}
	convincing := beyondChance(r, best, ix.cars)
	switch {
	case len(near) > 1 && near[1].cost.doubt()-best.cost.doubt() < lead:
		result.Ambiguous = convincing || best.cost <= wrongCost
	case convincing:
		result.Match, result.Near = best.plate, true
	}
	return result
}

type neighbour struct {
	*car
	cost cost
}

// nearest returns the best few plates. A quick count of the characters that each plate and the read
// do not share picks a shortlist, with all that tie, and only those get the full comparison.
func (ix *Index) nearest(r *reading) []neighbour {
	const unrelated = 2*longest + 1
	var tally [unrelated + 1]int
	unshared := make([]uint8, len(ix.cars))
	for i := range ix.cars {
		text := ix.cars[i].text
		unshared[i] = unrelated
		if shared := r.shared(text); 2*shared >= min(len(text), len(r.text)) && 3*shared >= len(text) {
			unshared[i] = uint8(len(text) + len(r.text) - 2*shared) // At most twice the longest plate.
		}
		tally[unshared[i]]++
	}
	cutoff := uint8(0)
	for taken := tally[0]; taken < shortlist && cutoff < unrelated-1; taken += tally[cutoff] {
		cutoff++
	}
	var near []neighbour
	for i, count := range unshared {
		if count > cutoff {
			continue
		}
		n := neighbour{&ix.cars[i], r.distance(ix.cars[i].text)}
		if at, _ := slices.BinarySearchFunc(near, n, nearer); n.cost <= showLimit && at < maxCandidates {
			near = slices.Insert(near[:min(len(near), maxCandidates-1)], at, n)
		}
	}
	return near
}

func nearer(a, b neighbour) int {
	if a.cost != b.cost {
		return cmp.Compare(a.cost, b.cost)
	}
	return cmp.Compare(a.plate, b.plate)
}
