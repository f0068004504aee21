// Package pin hashes and checks the PINs that staff sign in with.
package pin

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"
)

var pattern = regexp.MustCompile(`^\d{6,12}$`)

// plain takes the full-width digits of a Chinese keyboard for the ordinary ones.
func plain(typed string) []byte { return []byte(strings.TrimSpace(norm.NFKC.String(typed))) }

// Hash returns a lot file's pin_hash.
func Hash(typed string) (string, error) {
	digits := plain(typed)
	if !pattern.Match(digits) {
		return "", errors.New("a PIN is 6 to 12 digits")
	}
	hash, err := bcrypt.GenerateFromPassword(digits, bcrypt.DefaultCost)
	return string(hash), err
}

func Matches(hash, typed string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), plain(typed)) == nil
}
