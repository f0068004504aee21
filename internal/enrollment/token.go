// Package enrollment is how a gate gets its certificate from a cloud, and renews it.
package enrollment

import (
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/version"
)

const tokenPrefix = "bge1_"

// laterPrefix is any other format's.
var laterPrefix = regexp.MustCompile(`^bge([2-9]|[1-9]\d+)_`)

// Token is all that a gate needs to enroll.
type Token struct {
	// Cloud is the host and port to ask, and Authority is how the gate knows that the right cloud answers.
	Cloud     string
	Authority pki.Fingerprint
	Gate      string
	Secret    string
}

// Text is the token as one word. Its checksum tells a slip in copying from an impostor.
func (t Token) Text() string {
	fields := strings.Join([]string{t.Cloud, string(t.Authority), t.Gate, t.Secret}, " ")
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %08x", fields, crc32.ChecksumIEEE([]byte(fields))))
}

// ParseToken reads a token, which a mail program may have broken into lines. Its errors never quote it.
func ParseToken(text string) (Token, error) {
	text = strings.Join(strings.Fields(text), "")
	encoded, ours := strings.CutPrefix(text, tokenPrefix)
	if laterPrefix.MatchString(text) {
		return Token{}, fmt.Errorf("the token is from a later cloud; %w", version.ErrLater)
	} else if !ours {
		return Token{}, fmt.Errorf("that is no enrollment token, which begins with %q; make one with: boomgate-cloud gate token", tokenPrefix)
	}
	decoded, _ := base64.RawURLEncoding.DecodeString(encoded) // What does not decode fails the comparison below.
	if fields := strings.Fields(string(decoded)); len(fields) == 5 {
		if t := (Token{fields[0], pki.Fingerprint(fields[1]), fields[2], fields[3]}); t.Text() == text {
			return t, nil
		}
	}
	return Token{}, errors.New("the token is cut short or mistyped; copy all of it again")
}
