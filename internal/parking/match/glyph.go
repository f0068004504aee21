package match

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

var (
	// Characters in one of these groups are the same shape on a dirty or distant plate.
	lookAlikes = []string{"0ODQ", "1IL", "2Z", "5S", "6G", "8B"}
	// Characters in one of these share most strokes, and are confused less often.
	resemblances = []string{"38B", "68", "56", "89", "08", "0U", "OU", "0C", "OC", "CG", "4A", "17T", "IT", "1J", "7Z", "EFP", "PR", "BR", "HMN", "HK", "KR", "KX", "MW", "NW", "TY", "UV", "VY", "VW"}
)

var shapes, resembling = tables()

func tables() (shapes [utf8.RuneSelf]rune, resembling [utf8.RuneSelf][utf8.RuneSelf]bool) {
	for r := range shapes {
		shapes[r] = rune(r)
	}
	for _, group := range lookAlikes {
		for _, r := range group {
			shapes[r] = rune(group[0])
		}
	}
	for _, group := range resemblances {
		for _, a := range group {
			for _, b := range group {
				resembling[a][b] = true
			}
		}
	}
	return shapes, resembling
}

// glyph is one character of a plate.
type glyph struct {
	char rune
	// shape is the same for characters that look alike, and for a letter with and without its accent.
	shape rune
	// region marks a Chinese character, which recognisers lose or mistake far more often than the rest.
	region bool
}

func glyphs(p plate.Plate) []glyph {
	return appendGlyphs(make([]glyph, 0, utf8.RuneCountInString(string(p))), p)
}

func appendGlyphs(to []glyph, p plate.Plate) []glyph {
	for _, r := range p {
		to = append(to, glyphOf(r))
	}
	// A plate from a damaged or foreign record must not overrun the tables.
	return to[:min(len(to), longest)]
}

func glyphOf(r rune) glyph {
	switch {
	case r < utf8.RuneSelf:
		return glyph{char: r, shape: shapes[r]}
	case unicode.Is(unicode.Han, r):
		return glyph{char: r, shape: r, region: true}
	}
	if base, _ := utf8.DecodeRuneInString(norm.NFD.String(string(r))); base < utf8.RuneSelf {
		return glyph{char: r, shape: shapes[base]}
	}
	return glyph{char: r, shape: r}
}

func (g glyph) resembles(other glyph) bool {
	return g.char < utf8.RuneSelf && other.char < utf8.RuneSelf && resembling[g.char][other.char]
}

func (g glyph) digit() bool { return g.char >= '0' && g.char <= '9' }
