package codereader

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/drivers"
)

func TestKeysBecomeEntriesHoweverTheyAreSplit(t *testing.T) {
	for keys, want := range map[string][]string{
		"12#34\r\n56\n##":              {"12", "34", "56"},
		"\x0212\x03":                   {"12"},
		"\b19\b2８\x7f3#":               {"123"},
		"99*12\x00#9\x1b3\t4":          {"12", "3"},
		strings.Repeat("7", 999) + "#": {strings.Repeat("7", maxEntry)},
	} {
		for _, size := range []int{1, len(keys)} {
			var got []string
			e := entry{events: drivers.CodeEvents{Typing: func(string) {}, Entered: func(text string) { got = append(got, text) }}}
			for part := range slices.Chunk([]byte(keys), size) {
				e.feed(part)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%.20q, %d at a time, gave %q", keys, size, got)
			}
		}
	}
}
