package match

import (
	"slices"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

// SameCar reports whether two reads, seconds apart in one lane, are plausibly one car read with
// varying text. ABC123 and ABC124 are, so a caller that knows a second car came must not ask.
func SameCar(a, b plate.Plate) bool {
	if a == "" || b == "" {
		return false
	}
	short, long := newReading(a), newReading(b)
	if len(long.text) < len(short.text) {
		short, long = long, short
	}
	// A car that is still rolling up shows only part of its plate.
	const shortestPart = 4
	if len(short.text) >= shortestPart && short.partOf(long.text) {
		return true
	}
	// Either read may be the wrong one.
	return LookAlike(a, b) || min(short.distance(long.text), long.distance(short.text)) <= min(short.tolerance(), long.tolerance())
}

// LookAlike reports whether two reads differ only by look-alike characters or by characters dropped
// at the edges, so that they can hardly be two valid, distinct plates. ABC123 and A8C123 do, and
// ABC123 and ABC124 do not.
func LookAlike(a, b plate.Plate) bool {
	const (
		mostDifferences = 2
		shortestRemnant = 5
	)
	long, short := glyphs(a), glyphs(b)
	if len(long) < len(short) {
		long, short = short, long
	}
	dropped := len(long) - len(short)
	if len(short) == 0 || dropped > mostDifferences || dropped > 0 && len(short) < shortestRemnant {
		return false
	}
	for start := range dropped + 1 {
		differences := dropped
		alike := slices.EqualFunc(long[start:start+len(short)], short, func(x, y glyph) bool {
			if x.char != y.char {
				differences++
			}
			return x.shape == y.shape
		})
		if alike && differences <= mostDifferences {
			return true
		}
	}
	return false
}
