package phone

import (
	"testing"

	"github.com/boomgate/boomgate/internal/words/wordstest"
)

func TestEachLanguageHasEveryMessageThatIsUsedAndNoOther(t *testing.T) { wordstest.Check(t) }
