package paypage

import (
	"testing"

	"github.com/boomgate/boomgate/internal/words/wordstest"
)

func TestEachLanguageHasEveryMessageThatIsUsedAndNoOther(t *testing.T) { wordstest.Check(t) }

func TestAMaskHidesAtLeastTwoFifths(t *testing.T) {
	for text, want := range map[string]string{"A": "•", "A1": "•1", "A12": "••2", "AB12": "A••2", "48213": "4••13", "沪AD12345": "沪A••••45"} {
		if got := mask(text); got != want {
			t.Errorf("%s is masked as %s, want %s", text, got, want)
		}
	}
}
