package plate_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/boomgate/boomgate/internal/parking/plate"
)

func TestSpellingsShareAnIdentity(t *testing.T) {
	for want, spellings := range map[plate.Plate][]string{
		"AB12CDE":  {"AB12CDE", "ab12 cde", " AB-12.CDE\t", "ＡＢ１２　ＣＤＥ", "\u200eAB\u200b12\u00a0CDE\ufeff", "AB12\x00CDE"},
		"京AZ9X87":  {"京A·Z9X87", "京a•z9x87"},
		"粤B1234学":  {"粤B 1234学"},
		"A123YX77": {"А123УХ77", "а 123 ух 77"},
		"AI1234BC": {"АІ 1234 ВС"},
		"YZH1234":  {"ΥΖΗ-1234", "υζη 1234"},
		"LÖAB1":    {"LÖ AB 1", "lo\u0308-ab 1"},
		"LOAB1":    {"LO AB 1"},
		"O0":       {"o0"},
		"1290":     {"١٢٩٠", "۱۲۹۰"},
		"ه12":      {"هـ ١٢"},
		"กข1234":   {"กข 1234"},
		"NULL":     {"null"},
	} {
		for _, text := range spellings {
			if got, err := plate.Parse(text); got != want || err != nil {
				t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
			}
		}
	}
}

func TestWhatIsNoPlate(t *testing.T) {
	for text, want := range map[string]string{
		"": "at least one", "- ·_?": "at least one", "\xff\xfe": "at least one",
		strings.Repeat("京", plate.MaxLength+1): "at most 24", "A" + strings.Repeat(" ", plate.MaxText): "at most 24",
	} {
		if got, err := plate.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

// Keys are parsed again when staff search for them and when facts arrive.
func TestAKeyIsItsOwnKey(t *testing.T) {
	for r := rune(0); r <= 0x1ffff; r++ {
		if !unicode.IsGraphic(r) {
			continue
		}
		key, err := plate.Parse("A" + string(r) + "1")
		if again, _ := plate.Parse(string(key)); err != nil || again != key {
			t.Errorf("%U gave %q (%v), and then %q", r, key, err, again)
		}
	}
}

func TestABlankSearchIsForEveryPlate(t *testing.T) {
	if got, err := plate.ParseSearch("  "); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := plate.ParseSearch("%"); err == nil {
		t.Errorf("a search for punctuation became one for %q", got)
	}
}
