package config_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/bounds"
)

func expectSameHoweverSaved[T any](t *testing.T, name string, parse func(string, []byte) (*T, error)) {
	t.Helper()
	original, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	want, err := parse(name, original)
	if err != nil {
		t.Fatal(err)
	}
	windows := "# 中央停车场\r\n" + strings.ReplaceAll(string(original), "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	for form, text := range map[string]string{"CRLF": windows, "BOM": "\ufeff" + windows, "UTF-16LE": little, "UTF-16BE": big} {
		if got, err := parse(name, []byte(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s as %s: %v\n%s", name, form, err, cmp.Diff(want, got))
		}
	}
}

func TestTheExamplesMeanTheSameHoweverTheyAreSaved(t *testing.T) {
	expectSameHoweverSaved(t, "examples/gate.toml", config.ParseGate)
	expectSameHoweverSaved(t, "examples/lot.toml", config.ParseLot)
	expectSameHoweverSaved(t, "examples/cloud.toml", config.ParseCloud)
	expectSameHoweverSaved(t, "examples/replica.toml", config.ParseCloud)
}

func TestOneRunNamesEveryFaultInFileOrder(t *testing.T) {
	text := strings.NewReplacer("central", "Central", "15m", "soon", "5.00", "five", "\n", "\r\n").Replace(plainLot)
	_, err := config.ParseLot("f", []byte("\ufeff"+text))
	faults, _ := errors.AsType[config.Faults](err)
	var got []string
	for _, fault := range faults {
		got = append(got, fmt.Sprint(fault.Line, " ", fault.Key))
	}
	if diff := cmp.Diff([]string{"1 lot", "5 leave_within", "10 tariff[1].steps[1].price"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAHopelessFileGetsAShortAnswer(t *testing.T) {
	long := strings.Repeat("k", 100_000)
	var manyKeys strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&manyKeys, "k%d = 1\n", i)
	}
	for name, text := range map[string]string{
		"empty":          "",
		"too large":      plainLot + strings.Repeat("\n", bounds.MaxFileSize),
		"many keys":      manyKeys.String(),
		"a long key":     long + " = 1",
		"that key twice": long + " = 1\n" + long + " = 1",
		"a long value":   "lot = '" + long + "'\nleave_within = '" + long + "'",
		"a deep key":     strings.Repeat("k.", 50_000) + "k = 1",
		"deep lists":     "tariff = " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"not UTF-8":      plainLot + "# \xd6\xd0",
	} {
		if _, err := config.ParseLot("f", []byte(text)); err == nil || len(err.Error()) > 5000 {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}
