package match

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	// Characters in one of these groups are the same shape on a dirty or distant plate.
	lookAlikes = []string{"0ODQ", "1IL", "2Z", "5S", "6G", "8B"}
	// Characters in one of these share most strokes, and are confused less often.
	resemblances = []string{"38B", "68", "56", "89", "08", "0U", "OU", "0C", "OC", "CG", "4A", "17T", "IT", "1J", "7Z", "EFP", "PR", "BR", "HMN", "HK", "KR", "KX", "MW", "NW", "TY", "UV", "VY", "VW"}
)

var shapes, swaps = tables()

func tables() (shapes [utf8.RuneSelf]rune, swaps [utf8.RuneSelf][utf8.RuneSelf]bool) {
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
				swaps[a][b] = true
			}
		}
	}
	return shapes, swaps
}

// glyph is one character of a plate.
type glyph struct {
	char rune
	// shape is the same for characters that look alike, and for a letter with and without its accent.
	shape rune
	// region marks a Chinese character, which recognisers lose or mistake far more often than the rest.
	region bool
}

func glyphs[Text ~string](text Text) []glyph {
	all := make([]glyph, 0, len(text))
	for _, r := range text {
		all = append(all, glyphOf(r))
	}
	return all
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
	return g.char < utf8.RuneSelf && other.char < utf8.RuneSelf && swaps[g.char][other.char]
}

func (g glyph) digit() bool { return g.char >= '0' && g.char <= '9' }

// clip keeps text that did not come from plate.Parse within the tables that are sized for plates.
func clip(text []glyph) []glyph { return text[:min(len(text), longest)] }
