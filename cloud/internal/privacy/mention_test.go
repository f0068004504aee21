package privacy

import (
	"testing"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

func TestAPlateIsFoundInANoteOnlyAsWholeWords(t *testing.T) {
	for _, c := range []struct {
		note  string
		plate plate.Plate
		want  bool
	}{
		{"towed ab-123, twice", "AB123", true},
		{"ＡＢ １２３", "AB123", true},
		{"车主说京A·12345已缴费", "京A12345", true},
		{"АВ 123 in Cyrillic", "AB123", true},
		{"cab 123", "AB123", false},
		{"AB1234", "AB123", false},
		{"AB 12", "AB123", false},
		{"lane A1 is shut", "A1", false},
	} {
		if got := Mentions(c.note, c.plate); got != c.want {
			t.Errorf("%q mentions %s: %v, want %v", c.note, c.plate, got, c.want)
		}
	}
}
