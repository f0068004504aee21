package match

import "math"

// How often a character is met at a given place on a plate, before the cars inside say otherwise.
const (
	digitShare  = 0.08
	letterShare = 0.035
	regionShare = 0.5
)

const (
	// placeWeight and prefixWeight are how many cars it takes for the lot's own habits to outweigh a general share.
	placeWeight  = 100
	prefixWeight = 20
	// unseenCars stand for the neighbours that a small lot happens not to hold.
	unseenCars = 50
)

// surprise says how unlikely it is, as a negative natural logarithm, that some car inside would
// share the confirmed characters of plate own with a stranger. It learns what is common here from
// the other cars: a home province, a region code at the end, a fleet's run of numbers.
func surprise(own []glyph, confirmed []bool, cars []car) float64 {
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
	return -math.Log(expected)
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
