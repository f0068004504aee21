package paypage

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

// mask leaves enough of a plate for its driver to know it: the last two characters at most, and up to two of the first.
func mask(text string) string {
	all := []rune(text)
	shown := min(len(all)*3/5, 4)
	head, tail := shown/2, shown-shown/2
	return string(all[:head]) + strings.Repeat("•", len(all)-shown) + string(all[len(all)-tail:])
}

// seal stands for a plate in a cookie. Only a search, which is counted, gives one out, so it cannot be used to try plates.
func (p *pages) seal(typed plate.Plate) string {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(typed))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// readPlate counts a typed plate as a search, and remembers it. It returns "" for text that is no plate.
func (v *visit) readPlate(text string) (plate.Plate, error) {
	if err := v.Count(v.searches); err != nil {
		return "", err
	}
	typed, _ := plate.Parse(text)
	if typed != "" {
		v.typed = v.seal(typed)
		v.Remember(plateCookie, v.typed)
	}
	return typed, nil
}

func (v *visit) knows(p plate.Plate) bool {
	digits := plate.Plate(p.CodeDigits())
	return v.typed == v.seal(p) || digits != "" && v.typed == v.seal(digits)
}

// name gives a plate in full only to a phone that has typed it in full.
func (v *visit) name(p plate.Plate) string {
	if v.knows(p) {
		return v.spell(p, func(whole string) string { return whole })
	}
	return v.spell(p, mask)
}

func (v *visit) spell(p plate.Plate, show func(string) string) string {
	if digits := p.CodeDigits(); digits != "" {
		return v.Say("stay_code", "Digits", show(digits))
	}
	return show(string(p))
}
