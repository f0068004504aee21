package control

import (
	"testing"

	"github.com/boomgate/boomgate/internal/words/wordstest"
)

func TestBothLanguagesHaveEveryRefusal(t *testing.T) { wordstest.Check(t, "quota_") }
