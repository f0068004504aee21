package released

import (
	"bytes"
	"encoding"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Surface is what other programs rely on: names, each with a shape that must not change.
type Surface map[string]string

const demands = " demands "

// Demand notes something that the user of owner must supply or respect. It may be dropped later, but never added.
// The shape of one that begins with "max" may rise, and with "min" fall.
func (s Surface) Demand(owner, what, shape string) { s[owner+demands+what] = shape }

// Breaks says how a program that was written against s could fail against today.
func (s Surface) Breaks(today Surface) (found []string) {
	for _, name := range sortedKeys(s) {
		_, what, isDemand := strings.Cut(name, demands)
		switch shape, kept := today[name]; {
		case !kept && !isDemand:
			found = append(found, name+": is gone")
		case kept && shape != s[name] && !looser(what, s[name], shape):
			found = append(found, fmt.Sprintf("%s: was %s, and is %s", name, s[name], shape))
		}
	}
	for _, name := range sortedKeys(today) {
		owner, _, isDemand := strings.Cut(name, demands)
		_, old := s[name]
		if _, promised := s[owner]; isDemand && promised && !old {
			found = append(found, name+": is newly required")
		}
	}
	return found
}

func looser(limit, was, is string) bool {
	before, errBefore := strconv.ParseFloat(was, 64)
	after, errAfter := strconv.ParseFloat(is, 64)
	return errBefore == nil && errAfter == nil &&
		(strings.HasPrefix(limit, "max") && after > before || strings.HasPrefix(limit, "min") && after < before)
}

// Promise fails where today's surface breaks that of any release.
func Promise(t *testing.T, name string, today Surface) {
	t.Helper()
	if len(today) == 0 {
		t.Fatalf("nothing was found of %s", name)
	}
	part := "promised/" + name + ".txt"
	if release := os.Getenv(recordingVariable); release != "" && !t.Failed() {
		var text []byte
		for _, entry := range sortedKeys(today) {
			text = fmt.Appendln(text, strings.TrimSuffix(entry+"\t"+today[entry], "\t"))
		}
		Write(pathIn(release, ""), part, text)
	}
	for _, release := range having(t, part) {
		promised := Surface{}
		for line := range strings.Lines(string(Read(pathIn(release, ""), part))) {
			entry, shape, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
			promised[entry] = shape
		}
		for _, broken := range promised.Breaks(today) {
			t.Errorf("%s promised by %s: %s", name, release, broken)
		}
	}
}

// Fields adds the keys of a file or a message, as the tag "toml" or "json" names them.
func (s Surface) Fields(at, tag string, of reflect.Type) {
	switch {
	case of.Kind() == reflect.Pointer:
		s.Fields(at, tag, of.Elem())
	case of == reflect.TypeFor[time.Duration]() && tag == "toml":
		s[at] = "duration"
	case of == reflect.TypeFor[time.Time]():
		s[at] = "time"
	case of.Kind() == reflect.String, of.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		s[at] = "text"
	case of.Kind() == reflect.Slice && of.Elem().Kind() == reflect.Uint8:
		s[at] = "bytes"
	case of.Kind() == reflect.Slice:
		s.Fields(at+"[]", tag, of.Elem())
	case of.Kind() == reflect.Map:
		s.Fields(at+".*", tag, of.Elem())
	case of.Kind() == reflect.Struct:
		s[at] = "table"
		for _, field := range reflect.VisibleFields(of) {
			name, option, _ := strings.Cut(field.Tag.Get(tag), ",")
			if name == "" || name == "-" {
				continue
			}
			s.Fields(at+"."+name, tag, field.Type)
			if option == "required" {
				s.Demand(at, name, "")
			} else if option == "" && tag == "json" {
				s[at+" always has "+name] = ""
			}
		}
	default:
		s[at] = strings.TrimRight(strings.TrimPrefix(of.Kind().String(), "u"), "0123456789")
	}
}

// Metrics is the surface of a page of them: each of Boomgate's own that has a series, its type and its labels.
func Metrics(page []byte) Surface {
	s, parser := Surface{}, expfmt.NewTextParser(model.LegacyValidation)
	for name, family := range Must(parser.TextToMetricFamilies(bytes.NewReader(page))) {
		if !strings.HasPrefix(name, "boomgate_") {
			continue
		}
		s[name] = strings.ToLower(family.GetType().String())
		for _, series := range family.GetMetric() {
			for _, label := range series.GetLabel() {
				s[name+" has the label "+label.GetName()] = ""
			}
		}
	}
	return s
}
