package sheet

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	// A spreadsheet would run the first kind of text, and would round the others or drop their zeros.
	needsGuard = regexp.MustCompile(`^'*([\s\p{Z}\p{C}]*[=+\-@＝＋－＠]|[\t\r]|(0\d+|\d{12,}|\d+[eE]\d+)$)`)
	// Where lists are written with semicolons, a spreadsheet begins a cell after each one, whatever the quotes say.
	afterSemicolon        = regexp.MustCompile(`;('*[\s\p{Z}\p{C}"]*[=+\-@＝＋－＠])`)
	guardedAfterSemicolon = regexp.MustCompile(`;'` + afterSemicolon.String()[1:])
	// quotedFormula is how other programs keep a text from being taken for a number.
	quotedFormula = regexp.MustCompile(`^="([^"]*)"$`)
	dashes        = strings.NewReplacer("−", "-", "–", "-", "‐", "-", "’", "'")
)

// Clean returns text on one line, in composed form, with single spaces and without what cannot be seen.
func Clean(text string) string {
	return norm.NFC.String(strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case r == '\ufeff', r == '\u200b', r == '\u200e', r == '\u200f', r == utf8.RuneError:
			return -1
		}
		return r
	}, text)), " "))
}

func guard(text string) string {
	text = afterSemicolon.ReplaceAllString(text, ";'$1")
	if needsGuard.MatchString(text) {
		return "'" + text
	}
	return text
}

func unguard(text string) string {
	if !strings.ContainsAny(text, "'=") {
		return text
	}
	text = guardedAfterSemicolon.ReplaceAllString(text, ";$1")
	if rest, marked := strings.CutPrefix(text, "'"); marked && needsGuard.MatchString(rest) {
		return rest
	}
	if parts := quotedFormula.FindStringSubmatch(text); parts != nil {
		return parts[1]
	}
	return text
}

// fold gives full-width and typographic characters their plain forms.
func fold(text string) string { return strings.TrimSpace(dashes.Replace(norm.NFKC.String(text))) }

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func saysAnything(cell string) bool { return strings.ContainsFunc(cell, isWordy) }
