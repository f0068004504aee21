package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Shorter texts than these would find too much.
const (
	shortestLookAlikeSearch = 3
	shortestNearSearch      = 4
)

// Search picks the stays to show for a text that may be partial or misread. The gate and the cloud
// offer it their stays in any order, and it holds no more than twice the limit of them.
type Search[Stay any] struct {
	text    plate.Plate
	read    *reading
	limit   int
	byTime  func(a, b Stay) int
	hits    []hit[Stay]
	cutoff  *hit[Stay]
	scratch []glyph
}

type hit[Stay any] struct {
	stay Stay
	cost cost
}

// NewSearch starts a search for up to limit stays. byTime orders stays from the oldest, with no ties.
func NewSearch[Stay any](text plate.Plate, limit int, byTime func(a, b Stay) int) *Search[Stay] {
	return &Search[Stay]{text: text, read: newReading(text), limit: limit, byTime: byTime}
}

// Offer keeps a stay if its plate contains the text, does so but for look-alikes, or is near it.
func (s *Search[Stay]) Offer(p plate.Plate, stay Stay) {
	c, ok := s.rank(p)
	h := hit[Stay]{stay, c}
	if !ok || s.cutoff != nil && s.better(h, *s.cutoff) > 0 {
		return
	}
	if s.hits = append(s.hits, h); len(s.hits) > 2*s.limit {
		s.trim()
	}
}

func (s *Search[Stay]) rank(p plate.Plate) (cost, bool) {
	if strings.Contains(string(p), string(s.text)) {
		return 0, true
	}
	length := len(s.read.text)
	if length < shortestLookAlikeSearch {
		return 0, false
	}
	s.scratch = appendGlyphs(s.scratch[:0], p)
	shared := s.read.shared(s.scratch)
	if shared >= length && s.read.partOf(s.scratch) {
		return lookAlikeCost, true
	}
	// Few plates share half their characters with the text, so few get the full comparison.
	if length < shortestNearSearch || 2*shared < len(s.scratch) {
		return 0, false
	}
	c := s.read.distance(s.scratch)
	return c, c <= s.read.tolerance()
}

func (s *Search[Stay]) better(a, b hit[Stay]) int {
	return cmp.Or(cmp.Compare(a.cost, b.cost), s.byTime(b.stay, a.stay))
}

func (s *Search[Stay]) trim() {
	slices.SortFunc(s.hits, s.better)
	if len(s.hits) > s.limit {
		s.cutoff, s.hits = new(s.hits[s.limit]), s.hits[:s.limit]
	}
}

// Found returns the best stays, newest first. Weaker matches never take the last place, so a caller
// that asks for one too many, to learn whether there are more, never drops the best as the oldest.
func (s *Search[Stay]) Found() []Stay {
	s.trim()
	found := make([]Stay, 0, len(s.hits))
	for i, h := range s.hits {
		if i < s.limit-1 || h.cost == s.hits[0].cost {
			found = append(found, h.stay)
		}
	}
	slices.SortFunc(found, func(a, b Stay) int { return s.byTime(b, a) })
	return found
}
