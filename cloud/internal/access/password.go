package access

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"
)

const (
	minPasswordLetters = 10
	// maxPasswordBytes is all that bcrypt reads.
	maxPasswordBytes = 72
)

// PasswordHash is a bcrypt hash. It is nil for an account that does not exist.
type PasswordHash []byte

// HashPassword refuses a password that is out of limits, and never quotes it.
func HashPassword(name, password string) (PasswordHash, error) {
	// Keyboards differ in how they spell the same letter.
	password = norm.NFKC.String(password)
	switch {
	case utf8.RuneCountInString(password) < minPasswordLetters:
		return nil, fmt.Errorf("password: it needs at least %d characters", minPasswordLetters)
	case len(password) > maxPasswordBytes:
		return nil, fmt.Errorf("password: it is over the limit of %d bytes", maxPasswordBytes)
	case strings.EqualFold(password, name):
		return nil, fmt.Errorf("password: it must not be the name, %q", name)
	}
	return bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
}

var decoy = sync.OnceValue(func() PasswordHash {
	hash, _ := HashPassword("", rand.Text()) // It is within the limits.
	return hash
})

// Matches takes as long where there is no account, so its time tells nobody which names exist.
func (h PasswordHash) Matches(password string) bool {
	if standIn := decoy(); h == nil {
		h = standIn
	}
	given := norm.NFKC.Bytes([]byte(password))
	return bcrypt.CompareHashAndPassword(h, given) == nil && len(given) <= maxPasswordBytes
}
