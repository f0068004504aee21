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
	if LookAlike(a, b) {
		return true
	}
	// Either read may be the wrong one. Short plates get less room, since strangers' differ by little.
	const perCharacter = 5 * wrongCost / 20
	ra, rb := newReading(a), newReading(b)
	limit := min(matchLimit, perCharacter*cost(min(serialLength(ra.text), serialLength(rb.text))+1)) //nolint:gosec // At most the longest plate.
	return min(ra.distance(rb.text), rb.distance(ra.text)) <= limit
}

// serialLength leaves out a province character, which most cars at one gate share.
func serialLength(text []glyph) int {
	if len(text) > 0 && text[0].region {
		return len(text) - 1
	}
	return len(text)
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
