package match

import "math"

// evidence is a natural logarithm of odds.
type evidence float64

// doubt is how unlikely a misread of this cost is. It rises faster past one wrong
// character, since most misreads have one fault and there are many more ways to have two.
func (c cost) doubt() evidence {
	return 0.4*evidence(c) + 0.6*evidence(max(0, c-wrongCost))
}

// beyondChance reports whether a read is likelier to be this car misread than a stranger who
// happens to resemble it. So a short plate or a full lot asks for a closer read.
func beyondChance(r *reading, best neighbour, cars []car) bool {
	// Most strangers are read correctly, and so at a plate's usual length.
	const sameLengthMargin, otherLengthMargin evidence = 0.9, 0.6
	odds := surprise(best.text, r.confirmed(best.text), cars) - best.cost.doubt()
	if len(r.text) == len(best.text) {
		return odds >= sameLengthMargin
	}
	return odds+oddLength(len(r.text), cars) >= otherLengthMargin
}

// oddLength is the evidence that a read is faulty because few plates here have its length.
// It is held low, since strangers are misread too.
func oddLength(length int, cars []car) evidence {
	const (
		most        = 2
		assumedCars = 10
	)
	alike := 0
	for _, c := range cars {
		if len(c.text) == length {
			alike++
		}
	}
	return evidence(min(most, math.Log(float64(len(cars)+assumedCars)/float64(alike+assumedCars))/2))
}

// How often a character is met at a given place on a plate, before the cars inside say otherwise.
const (
	digitShare  = 0.08
	letterShare = 0.035
	regionShare = 0.5
)

const (
	// placeWeight and prefixWeight are how many cars it takes for the lot's own habits to outweigh a general share.
	placeWeight  = 100
	prefixWeight = 10
	// unseenCars stand for the neighbours that a small lot happens not to hold.
	unseenCars = 50
)

// surprise says how unlikely it is that some car inside would share the confirmed
// characters of plate own with a stranger. It learns what is common here from
// the other cars: a home province, a region code at the end, a fleet's run of numbers.
func surprise(own []glyph, confirmed []bool, cars []car) evidence {
	var (
		sameLength float64
		samePlace  [longest]float64     // cars of own's length that have own[i] at i
		samePrefix [longest + 1]float64 // cars that begin with own[:i]
	)
	for _, other := range cars {
		common := 0
		for common < min(len(own), len(other.text)) && own[common].char == other.text[common].char {
			common++
		}
		if common == len(own) && common == len(other.text) {
			continue
		}
		for i := range common + 1 {
			samePrefix[i]++
		}
		if len(other.text) == len(own) {
			sameLength++
			for i, g := range own {
				if other.text[i].char == g.char {
					samePlace[i]++
				}
			}
		}
	}
	expected := float64(len(cars) + unseenCars)
	for i, g := range own {
		if confirmed[i] {
			share := (samePlace[i] + placeWeight*generalShare(g)) / (sameLength + placeWeight)
			expected *= (samePrefix[i+1] + prefixWeight*share) / (samePrefix[i] + prefixWeight)
		}
	}
	return evidence(-math.Log(expected))
}

func generalShare(g glyph) float64 {
	switch {
	case g.region:
		return regionShare
	case g.digit():
		return digitShare
	}
	return letterShare
}
