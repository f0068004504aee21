package rights

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Search picks passes or blocked plates. The zero Search picks them all.
type Search struct {
	// Plate is a whole one.
	Plate plate.Plate
	// Status is judged at Now.
	Status Status
	Now    time.Time

	words    string
	fragment plate.Plate
}

// Containing narrows the search to those with a text in a plate, or in their holder or reason.
func (s Search) Containing(text string) Search {
	s.words = strings.ToLower(sheet.Clean(text))
	s.fragment, _ = plate.Parse(text) // What could be in no plate may still be in a name.
	return s
}

// MayFind is false where a pass's JSON cannot hold the text, which spares its decoding. An escape may hide anything.
func (s Search) MayFind(encoded []byte) bool {
	return s.words == "" || bytes.ContainsRune(encoded, '\\') ||
		s.fragment != "" && bytes.Contains(encoded, []byte(s.fragment)) || bytes.Contains(bytes.ToLower(encoded), []byte(s.words))
}

func (s Search) FindsPass(p Pass) bool {
	// A pass that has ended, and lost its plates to others, is nobody's.
	return len(p.Plates) > 0 && s.finds(p.Plates, p.Holder, p.Status(s.Now))
}

func (s Search) FindsBlock(b Block) bool {
	return s.finds([]plate.Plate{b.Plate}, b.Reason, b.Status(s.Now))
}

func (s Search) finds(plates []plate.Plate, words string, status Status) bool {
	if s.Status != "" && s.Status != status || s.Plate != "" && !slices.Contains(plates, s.Plate) {
		return false
	}
	return strings.Contains(strings.ToLower(words), s.words) ||
		s.fragment != "" && slices.ContainsFunc(plates, func(one plate.Plate) bool { return strings.Contains(string(one), string(s.fragment)) })
}
