package staff

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"
)

var pinPattern = regexp.MustCompile(`^\d{6,12}$`)

// plainPIN takes the full-width digits of a Chinese keyboard for the ordinary ones.
func plainPIN(typed string) []byte { return []byte(strings.TrimSpace(norm.NFKC.String(typed))) }

// HashPIN returns a lot file's pin_hash.
func HashPIN(typed string) (string, error) {
	pin := plainPIN(typed)
	if !pinPattern.Match(pin) {
		return "", errors.New("a PIN is 6 to 12 digits")
	}
	hash, err := bcrypt.GenerateFromPassword(pin, bcrypt.DefaultCost)
	return string(hash), err
}

func pinMatches(hash, typed string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), plainPIN(typed)) == nil
}
