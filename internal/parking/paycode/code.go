package paycode

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Digits is the length of a code, and codes is how many there are.
const (
	Digits = 8
	codes  = 100_000_000
)

// Code holds only digits, since a keypad has nothing else.
type Code string

// Parse reads a code as people type it, with spaces, dashes or full-width digits.
func Parse(typed string) (Code, bool) {
	digits := Tidy(typed)
	return Code(digits), len(digits) == Digits && strings.Trim(digits, "0123456789") == ""
}

// Tidy leaves out of a code, or of the start of one, what makes no difference to it.
func Tidy(typed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) {
			return -1
		}
		return r
	}, norm.NFKC.String(typed))
}

// Spaced is the code in two halves, for reading.
func (c Code) Spaced() string { return string(c[:Digits/2] + " " + c[Digits/2:]) }
