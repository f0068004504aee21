// Package wordstest checks a package's catalogue against its code and pages.
package wordstest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words"
)

var (
	blank = regexp.MustCompile(`{{.*?}}`)
	use   = regexp.MustCompile(`(?:[sS]ay\(|Say |translate \S+ |([nN]ote)\([\w.]+, )"(\w+)"[^+]`)
)

// Check fails unless each language in ./words has the same messages with the same blanks, each is named in the
// package's code or in ./page, and each that is named exists. Keys that the code puts together begin with one of composed.
func Check(t *testing.T, composed ...string) {
	t.Helper()
	english := blanks(t, config.English)
	for _, l := range words.Languages {
		if diff := cmp.Diff(english, blanks(t, l)); diff != "" {
			t.Errorf("%s differs from English:\n%s", l, diff)
		}
	}
	source := strings.Join(append(read(t, "*.go"), read(t, "page/*.html")...), "\n")
	for key := range english {
		if !strings.Contains(source, `"`+strings.TrimSuffix(key, "_hint")+`"`) &&
			!slices.ContainsFunc(composed, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			t.Errorf("%s is not used", key)
		}
	}
	for _, used := range use.FindAllStringSubmatch(source, -1) {
		_, said := english[used[2]]
		_, hinted := english[used[2]+"_hint"]
		if !slices.Contains(composed, used[2]) && (!said || used[1] != "" && !hinted) {
			t.Errorf("%s lacks its message or its hint", used[2])
		}
	}
}

// blanks gives the names that each of a language's messages has to fill in.
func blanks(t *testing.T, l config.Language) map[string][]string {
	var messages map[string]string
	if err := toml.Unmarshal([]byte(strings.Join(read(t, "words/*"+string(l)+".toml"), "\n")), &messages); err != nil || len(messages) == 0 {
		t.Fatalf("%s has %d messages: %v", l, len(messages), err)
	}
	names := map[string][]string{}
	for key, message := range messages {
		names[key] = slices.Compact(slices.Sorted(slices.Values(blank.FindAllString(message, -1))))
	}
	return names
}

func read(t *testing.T, pattern string) (texts []string) {
	names, _ := filepath.Glob(pattern) // The patterns are well formed.
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "_test.go") {
			texts = append(texts, string(text))
		}
	}
	return texts
}
