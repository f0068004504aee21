package enrollment_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enrollment"
)

func TestATokenSurvivesPastingButNoSlip(t *testing.T) {
	token := enrollment.Token{Cloud: "[::1]:8884", Authority: "ab12", Gate: "north", Secret: "SECRET"}
	text := token.Text()
	for _, pasted := range []string{text, " " + text + "\r\n", text[:20] + "\r\n  " + text[20:] + "\u00a0"} {
		if got, err := enrollment.ParseToken(pasted); got != token || err != nil {
			t.Errorf("%q gave %+v, %v", pasted, got, err)
		}
	}
	for i := range text {
		for _, slip := range []string{text[:i], text[:i] + string(text[i]^1) + text[i+1:]} {
			if _, err := enrollment.ParseToken(slip); err == nil || strings.Contains(err.Error(), text[10:20]) {
				t.Errorf("%q gave %v", slip, err)
			}
		}
	}
}
