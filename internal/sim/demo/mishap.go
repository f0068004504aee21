package demo

import (
	"math/rand/v2"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

// mishap is what goes wrong with one passage. It is empty for an ordinary one.
type mishap string

const (
	misread  mishap = "misread"
	backsOut mishap = "backs_out"
	// tailgated is a car that another follows through, unread.
	tailgated mishap = "tailgated"
	// unseen is a car that neither camera nor loop notices.
	unseen mishap = "unseen"
)

type chance struct {
	mishap mishap
	share  float64
}

// Tailgaters and unseen cars add up to what 3.38 million garage stays in
// Leeuwarden show: 1.1% with no entry, and 2.9% with no exit.
var (
	entryChances = []chance{{misread, 0.03}, {backsOut, 0.02}, {tailgated, 0.006}, {unseen, 0.005}}
	exitChances  = []chance{{misread, 0.03}, {backsOut, 0.02}, {tailgated, 0.015}, {unseen, 0.014}}
)

func draw(chances []chance) mishap {
	roll := rand.Float64()
	for _, c := range chances {
		if roll -= c.share; roll < 0 {
			return c.mishap
		}
	}
	return ""
}

// garble reads one character as its look-alike or, where none has one, loses the last.
func garble(p plate.Plate) plate.Plate {
	const pairs = "0OO08BB85SS52ZZ26GG61II1"
	text := []rune(p)
	for _, i := range rand.Perm(len(text)) {
		for j := 0; j < len(pairs); j += 2 {
			if rune(pairs[j]) == text[i] {
				text[i] = rune(pairs[j+1])
				return plate.Plate(text)
			}
		}
	}
	return plate.Plate(text[:max(len(text)-1, 1)])
}
