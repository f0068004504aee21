// Package plate gives every spelling of a number plate one identity.
package plate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Plate is an identity key: upper case, with no separators.
type Plate string

const (
	// MaxLength is in characters, and is twice the longest plates on the road.
	MaxLength = 24
	// MaxText is the most bytes that a spelling may have.
	MaxText = 256
)

var ErrBlank = errors.New("a plate needs at least one letter or digit")

// twins maps the Cyrillic and Greek capitals that plates use to the Latin ones
// they look like, since a camera may report either. O and 0 stay apart, and so
// do umlauts: plates that differ only in those belong to different cars.
var twins = pairs("АВЕКМНОРСТУХІ"+"ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEKMHOPCTYXI"+"ABEZHIKMNOPTYX")

func pairs(from, to string) map[rune]rune {
	table := map[rune]rune{}
	for i, r := range []rune(from) {
		table[r] = rune(to[i])
	}
	return table
}

// Parse returns the identity of a plate as a camera or a person spelled it.
func Parse(text string) (Plate, error) {
	if len(text) > MaxText {
		return "", fmt.Errorf("a plate has at most %d characters", MaxLength)
	}
	key := norm.NFC.String(strings.Map(identity, norm.NFKC.String(text)))
	switch {
	case key == "":
		return "", ErrBlank
	case utf8.RuneCountInString(key) > MaxLength:
		return "", fmt.Errorf("a plate has at most %d characters", MaxLength)
	}
	return Plate(key), nil
}

// identity maps one character into a key, or drops it by returning -1.
func identity(r rune) rune {
	if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
		return r
	}
	r = unicode.ToUpper(r)
	if twin, ok := twins[r]; ok {
		return twin
	}
	switch {
	case r >= '٠' && r <= '٩':
		return '0' + r - '٠'
	case r >= '۰' && r <= '۹':
		return '0' + r - '۰'
	case unicode.In(r, unicode.Lm, unicode.Inherited):
		// Strokes that stretch a letter, and accents that belong to none.
		return -1
	case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
		return r
	}
	return -1
}

// ParseSearch is Parse for a search box, where nothing typed means every plate.
func ParseSearch(text string) (Plate, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	return Parse(text)
}

const codePrefix = "CODE"

// Code makes a stay code, which stands in for the plate of a car that could not be read, from an id's random end.
func Code(id [16]byte) Plate {
	return Plate(fmt.Sprintf("%s%d", codePrefix, 10_000+binary.BigEndian.Uint32(id[12:])%90_000))
}

// CodeOf returns the stay code with these digits, or "" if they are none's.
func CodeOf(digits string) Plate {
	if code := Plate(codePrefix + digits); code.CodeDigits() != "" {
		return code
	}
	return ""
}

// CodeDigits returns the part of a stay code that a driver must remember, or "" for a real plate.
func (p Plate) CodeDigits() string {
	digits, isCode := strings.CutPrefix(string(p), codePrefix)
	if !isCode || len(digits) != 5 || strings.Trim(digits, "0123456789") != "" {
		return ""
	}
	return digits
}
