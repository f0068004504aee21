package match_test

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

const (
	digits  = "0123456789"
	letters = "ABCDEFGHJKLMNPQRSTUVWXYZ"
)

// traffic makes plates and misreads of them, the same on every run.
type traffic struct {
	*rand.Rand
	plate func(traffic) plate.Plate
}

func newTraffic(kind func(traffic) plate.Plate) traffic {
	return traffic{rand.New(rand.NewPCG(1, 2)), kind}
}

func (t traffic) oneOf(choices string) rune {
	all := []rune(choices)
	return all[t.IntN(len(all))]
}

// fill draws a digit for each # and a letter for each @.
func (t traffic) fill(patterns ...string) plate.Plate {
	return plate.Plate(strings.Map(func(r rune) rune {
		switch r {
		case '#':
			return t.oneOf(digits)
		case '@':
			return t.oneOf(letters)
		}
		return r
	}, patterns[t.IntN(len(patterns))]))
}

// chinese plates are mostly from the home city, and mostly digits.
func chinese(t traffic) plate.Plate {
	city := t.fill("川A")
	if t.IntN(10) == 0 {
		city = t.fill("川@", "渝@", "陕@", "云@")
	}
	return city + t.fill("#####", "@####", "@@###", "#@###", "##@##", "###@#", "####@", "@###@", "###@@", "@#@##", "#@#@#")
}

func american(t traffic) plate.Plate {
	return t.fill("7@@@###", "8@@@###", "@@@####", "@@@####", "@@@###", "###@@@", "@@#####", "######", "@##@@@", "@@@@@@", "@@###")
}

func british(t traffic) plate.Plate { return t.fill("L@1#@@@", "L@6#@@@", "M@1#@@@", "B@6#@@@") }

// lot returns distinct plates: those inside, and as many strangers as asked for.
func (t traffic) lot(size, strangers int) (inside, outside []plate.Plate) {
	seen := map[plate.Plate]bool{}
	var all []plate.Plate
	for len(all) < size+strangers {
		if p := t.plate(t); !seen[p] {
			seen[p], all = true, append(all, p)
		}
	}
	return all[:size], all[size:]
}

// misread makes one fault in three reads of four, and two or three in the rest.
func (t traffic) misread(p plate.Plate) plate.Plate {
	read := p
	for read == p {
		text := []rune(string(p))
		for range []int{1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3}[t.IntN(12)] {
			text = t.fault(text)
		}
		read = plate.Plate(text)
	}
	return read
}

func (t traffic) fault(text []rune) []rune {
	at := t.IntN(len(text))
	switch kind := t.IntN(100); {
	case kind < 25:
		for _, group := range []string{"0DQ", "1L", "2Z", "5S", "6G", "8B", "HMNW", "7T", "UV", "EF", "4A", "3J"} {
			if strings.ContainsRune(group, text[at]) {
				text[at] = t.oneOf(group)
			}
		}
	case kind < 45 && text[at] > 'Z':
		text[at] = t.oneOf("苏浙鄂粤")
	case kind < 45:
		text[at] = t.oneOf(digits + letters)
	case kind < 55:
		at = t.IntN(2) * (len(text) - 1)
		return slices.Delete(text, at, at+1)
	case kind < 70:
		return slices.Delete(text, at, at+1)
	default:
		return slices.Insert(text, t.IntN(len(text)+1), t.oneOf(digits+letters))
	}
	return text
}
