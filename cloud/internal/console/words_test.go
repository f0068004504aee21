package console

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words/wordstest"
)

func TestEveryWordIsInBothLanguagesAndUsed(t *testing.T) {
	composed := []string{"title_"}
	for _, pattern := range []string{"*.go", "page/*.html"} {
		composed = append(composed, foundIn(t, pattern, `(?:Term |term\(|Choice "\w+" "\w+" |message\()"(\w+_)"`)...)
	}
	wordstest.Check(t, composed...)
}

func TestEveryCodeHasItsWords(t *testing.T) {
	var keys []string
	for prefix, codes := range map[string][]string{
		"alarm_":        foundIn(t, "../../../internal/parking/alarm/*.go", `Code = "(\w+)"`),
		"lane_verdict_": foundIn(t, "../../../internal/parking/verdict/*.go", `Verdict = "(\w+)"`),
		"command_":      foundIn(t, "../../../sync/wire/*.go", `Outcome = "(\w+)"`),
	} {
		for _, code := range codes {
			keys = append(keys, prefix+code)
		}
	}
	for _, p := range pages() {
		if !p.isPart() {
			keys = append(keys, "title_"+p.name)
		}
	}
	for _, key := range keys {
		if _, ok := catalogue.Find(config.English, message(key)); !ok {
			t.Errorf("there is no message %s", key)
		}
	}
}

// foundIn returns what an expression's group matches in some files.
func foundIn(t *testing.T, pattern, expression string) (found []string) {
	t.Helper()
	names, _ := filepath.Glob(pattern) // The patterns are well formed.
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(expression).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing in %s matches %s", pattern, expression)
	}
	return found
}
