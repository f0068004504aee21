package paypage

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
)

// blanks gives the names that each of a language's messages has to fill in.
func blanks(t *testing.T, l config.Language) map[string][]string {
	var messages map[string]string
	text, _ := catalogues.ReadFile("words/" + string(l) + ".toml")
	if err := toml.Unmarshal(text, &messages); err != nil || len(messages) == 0 {
		t.Fatalf("%s has %d messages: %v", l, len(messages), err)
	}
	names := map[string][]string{}
	for key, message := range messages {
		names[key] = slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`{{.*?}}`).FindAllString(message, -1))))
	}
	return names
}

func TestEachLanguageHasEveryMessageThatIsUsedAndNoOther(t *testing.T) {
	english := blanks(t, config.English)
	for _, l := range languages {
		if diff := cmp.Diff(english, blanks(t, l)); diff != "" {
			t.Errorf("%s differs from English:\n%s", l, diff)
		}
	}
	code, _ := filepath.Glob("*.go")
	pages, _ := filepath.Glob("page/*.html")
	var source string
	for _, name := range append(code, pages...) {
		if text, _ := os.ReadFile(name); !strings.HasSuffix(name, "_test.go") {
			source += string(text)
		}
	}
	for key := range english {
		if !strings.Contains(source, `"`+strings.TrimSuffix(key, "_hint")+`"`) {
			t.Errorf("%s is not used", key)
		}
	}
	for _, use := range regexp.MustCompile(`(?:say\(|Say |translate \S+ |(note)\(\w+, )"(\w+)"`).FindAllStringSubmatch(source, -1) {
		_, said := english[use[2]]
		if _, hinted := english[use[2]+"_hint"]; !said || use[1] != "" && !hinted {
			t.Errorf("%s lacks its message or its hint", use[2])
		}
	}
}

func TestAMaskHidesAtLeastTwoFifths(t *testing.T) {
	for text, want := range map[string]string{"A": "•", "A1": "•1", "A12": "••2", "AB12": "A••2", "48213": "4••13", "沪AD12345": "沪A••••45"} {
		if got := mask(text); got != want {
			t.Errorf("%s is masked as %s, want %s", text, got, want)
		}
	}
}
