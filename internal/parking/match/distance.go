package match

import (
	"math/bits"
	"slices"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

const longest = plate.MaxLength

// cost says how unusual a misread is, in tenths of one wrong character.
type cost int16

const (
	lookAlikeCost cost = 3
	regionCost    cost = 4 // a province character wrong, lost or added
	doubledCost   cost = 5 // a character read twice, or a pair read as one
	edgeCost      cost = 6 // a first or last character lost or added
	innerCost     cost = 7 // any other character lost or added
	resembleCost  cost = 7
	captionCost   cost = 7 // a state's name or a slogan, read with the plate
	rowsCost      cost = 8 // two rows read in the wrong order
	codeCost      cost = 9 // a country's or a state's code, read with the plate
	wrongCost     cost = 10
)

// usualLength is the most characters that most plates have, so a longer read may hold other words.
const usualLength = 8

func swapCost(a, b glyph) cost {
	switch {
	case a.char == b.char:
		return 0
	case a.shape == b.shape:
		return lookAlikeCost
	case a.region && b.region:
		return regionCost
	case a.resembles(b):
		return resembleCost
	}
	return wrongCost
}

// gapCost is the cost of text[i] having no counterpart.
func gapCost(text []glyph, i int) cost {
	switch {
	case text[i].region:
		return regionCost
	case i > 0 && text[i-1].shape == text[i].shape:
		return doubledCost
	case i == 0 || i == len(text)-1:
		return edgeCost
	}
	return innerCost
}

// reading is a read, prepared for comparison with many plates. It is not safe for concurrent use.
type reading struct {
	text []glyph
	gaps [longest]cost
	// before[j] and after[j] are the costs of text[:j] and text[j:] being no part of the plate.
	before, after [longest + 1]cost
	// places has, for the low byte of a shape, a bit for each place in text that holds it.
	places [256]uint32
	// table[i][j] is the cost of the last plate's first i characters being read as text[:j].
	table [longest + 1][longest + 1]cost
}

func newReading(read plate.Plate) *reading {
	r := &reading{text: glyphs(read)}
	n := len(r.text)
	for j, g := range r.text {
		r.gaps[j] = gapCost(r.text, j)
		r.places[byte(g.shape)] |= 1 << j
		r.before[j+1] = min(r.before[j]+r.gaps[j], wordCost(r.text[:j+1], n))
	}
	for j := n - 1; j >= 0; j-- {
		r.after[j] = min(r.after[j+1]+r.gaps[j], wordCost(r.text[j:], n))
	}
	return r
}

// wordCost is the cost of one end of a read being a word printed beside the plate's number.
func wordCost(end []glyph, readLength int) cost {
	const (
		longestCode = 3
		never       = longest * wrongCost
	)
	switch {
	case slices.ContainsFunc(end, glyph.digit) || readLength-len(end) <= longestCode+1:
		return never
	case len(end) <= longestCode:
		return codeCost
	case readLength > usualLength:
		return captionCost
	}
	return never
}

// shared counts the shapes that a plate and the read have in the same order, by the bit-parallel
// method for a longest common subsequence. It may count too many, but never too few.
func (r *reading) shared(p []glyph) int {
	row := ^uint32(0)
	for _, g := range p {
		hit := row & r.places[byte(g.shape)]
		row = (row + hit) | (row - hit)
	}
	return bits.OnesCount32(^row)
}

// distance is the cost of the likeliest way for a plate to be misread as this text.
func (r *reading) distance(p []glyph) cost {
	total, _ := r.align(p)
	if total > rowsCost && r.rowsSwapped(p) {
		return rowsCost
	}
	return total
}

// align fills the table, and returns the least cost and where in the read the plate then ends.
func (r *reading) align(p []glyph) (total cost, end int) {
	r.table[0] = r.before
	for i, g := range p {
		above, row, lost := &r.table[i], &r.table[i+1], gapCost(p, i)
		row[0] = above[0] + lost
		for j, seen := range r.text {
			row[j+1] = min(above[j]+swapCost(g, seen), above[j+1]+lost, row[j]+r.gaps[j])
		}
	}
	last := &r.table[len(p)]
	end = len(r.text)
	for j := range r.text {
		if last[j]+r.after[j] < last[end]+r.after[end] {
			end = j
		}
	}
	return last[end] + r.after[end], end
}

func (r *reading) rowsSwapped(p []glyph) bool {
	const shortestRow = 2
	if len(p) != len(r.text) {
		return false
	}
	for top := shortestRow; top <= len(p)-shortestRow; top++ {
		if bottom := len(p) - top; slices.Equal(p[:top], r.text[bottom:]) && slices.Equal(p[top:], r.text[:bottom]) {
			return true
		}
	}
	return false
}

// partOf reports whether a plate contains the read, give or take look-alikes.
func (r *reading) partOf(p []glyph) bool {
	for ; len(p) >= len(r.text) && len(p) > 0; p = p[1:] {
		if slices.EqualFunc(p[:len(r.text)], r.text, func(a, b glyph) bool { return a.shape == b.shape }) {
			return true
		}
	}
	return false
}

// tolerance is the most that a plate may cost and be near the read, where there is no lot to judge
// chance by. A short read gets less, and a province character earns none, since most cars share it.
func (r *reading) tolerance() cost {
	const perCharacter cost = 2
	total := perCharacter
	for _, g := range r.text {
		if !g.region {
			total += perCharacter
		}
	}
	return min(total, matchLimit)
}

// confirmed reports which of a plate's characters the read shows, as themselves or as look-alikes.
func (r *reading) confirmed(p []glyph) []bool {
	seen := make([]bool, len(p))
	total, j := r.align(p)
	if r.distance(p) < total {
		return slices.Repeat([]bool{true}, len(p))
	}
	for i := len(p); i > 0 && j > 0; {
		switch r.table[i][j] {
		case r.table[i-1][j-1] + swapCost(p[i-1], r.text[j-1]):
			i, j = i-1, j-1
			seen[i] = p[i].shape == r.text[j].shape
		case r.table[i][j-1] + r.gaps[j-1]:
			j--
		default:
			i--
		}
	}
	return seen
}
