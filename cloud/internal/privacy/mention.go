package privacy

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// shortestInText keeps a plate such as "A1" from being found in notes that are about something else.
const shortestInText = 4

// word takes each character of a script that is written without spaces for a word of its own.
var word = regexp.MustCompile(`[\p{Latin}\p{Cyrillic}\p{Greek}\pN\pM]+|\pL`)

// Names reports whether a fact has a plate as its own, on its pass, as the camera's read or in its note.
func Names(who fact.Personal, p plate.Plate) bool {
	return who.Plate == p || slices.Contains(who.Plates, p) || spells(who.Read, p) || Mentions(who.Note, p)
}

func spells(text string, p plate.Plate) bool {
	read, _ := plate.Parse(text) // What is no plate is not this one.
	return read == p
}

// Mentions reports whether some words in a row of a text spell a plate.
func Mentions(text string, p plate.Plate) bool {
	if text == "" || utf8.RuneCountInString(string(p)) < shortestInText {
		return false
	}
	var words []plate.Plate
	for _, found := range word.FindAllString(text, -1) {
		if key, err := plate.Parse(found); err == nil {
			words = append(words, key)
		}
	}
	for first := range words {
		rest, matching := string(p), true
		for i := first; matching && i < len(words); i++ {
			if rest, matching = strings.CutPrefix(rest, string(words[i])); rest == "" {
				return true
			}
		}
	}
	return false
}
