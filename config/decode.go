package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/boomgate/boomgate/internal/bom"
	"github.com/boomgate/boomgate/internal/bounds"
)

// file is the top-level struct of one of the three files.
type file interface {
	check(*report)
}

// defaulter is a table with defaults, which are set before its keys are read.
type defaulter interface {
	setDefaults()
}

// parse fills into from data and checks it. The TOML library stops at the first
// wrong value, so the struct is filled from its generic tree here instead, and
// one run names every fault.
func parse(name string, data []byte, into file) error {
	if len(data) > bounds.MaxFileSize {
		return Faults{{File: name, Problem: fmt.Sprintf("the file is over the limit of %d KiB", bounds.MaxFileSize>>10)}}
	}
	var tree map[string]any
	text, err := bom.ToUTF8(data)
	if err == nil {
		err = toml.Unmarshal(text, &tree)
	}
	if err != nil {
		return Faults{syntaxFault(name, text, err)}
	}
	r := &report{file: name, lines: keyLines(text), faulty: map[key]bool{}}
	r.fillStruct("", tree, reflect.ValueOf(into).Elem())
	into.check(r)
	return r.err()
}

func syntaxFault(name string, text []byte, err error) Fault {
	fault := Fault{File: name, Problem: fmt.Sprintf("not valid TOML: %.200s", strings.TrimPrefix(err.Error(), "toml: "))}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, _ = decodeErr.Position()
		// The line's own text before "=" names the key; the value may be a secret.
		if lines := strings.Split(string(text), "\n"); fault.Line >= 1 && fault.Line <= len(lines) {
			if before, _, found := strings.Cut(lines[fault.Line-1], "="); found && !strings.Contains(before, "#") {
				fault.Key = fmt.Sprintf("%.70s", strings.ToValidUTF8(strings.TrimSpace(before), "?"))
			}
		}
	}
	return fault
}

func (r *report) fillStruct(at key, table map[string]any, into reflect.Value) {
	if d, ok := into.Addr().Interface().(defaulter); ok {
		d.setDefaults()
	}
	var known []string
	for _, field := range reflect.VisibleFields(into.Type()) {
		name, option, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if name == "" {
			continue
		}
		known = append(known, name)
		if value, set := table[name]; set {
			r.fill(at.dot(name), value, into.FieldByIndex(field.Index))
		} else if option == "required" {
			r.add(at.dot(name), "is required")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(known, name) {
			r.add(at.dot(name), "unknown key; the nearest known key is %q", nearest(name, known))
		}
	}
}

func nearest(name string, known []string) string {
	name = strings.ToLower(fmt.Sprintf("%.70s", name))
	return slices.MinFunc(known, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}

func (r *report) fill(at key, value any, into reflect.Value) {
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		r.fill(at, value, into.Elem())
	case reflect.Struct, reflect.Map:
		r.fillTable(at, value, into)
	case reflect.Slice:
		items, ok := value.([]any)
		if !ok {
			r.add(at, "must be a list: [...], or a table headed [[%s]]", at)
			return
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			r.fill(at.item(i), item, into.Index(i))
		}
	default:
		r.check(at, setScalar(value, into))
	}
}

func (r *report) fillTable(at key, value any, into reflect.Value) {
	table, ok := value.(map[string]any)
	switch {
	case !ok:
		r.add(at, "must be a table: { key = value, ... }")
	case into.Kind() == reflect.Struct:
		r.fillStruct(at, table, into)
	default:
		into.Set(reflect.MakeMap(into.Type()))
		for _, name := range slices.Sorted(maps.Keys(table)) {
			entry := reflect.New(into.Type().Elem()).Elem()
			r.fill(at.dot(name), table[name], entry)
			into.SetMapIndex(reflect.ValueOf(name), entry)
		}
	}
}

func setScalar(value any, into reflect.Value) error {
	switch target := into.Addr().Interface().(type) {
	case *time.Duration:
		text, _ := value.(string)
		d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil {
			return fmt.Errorf(`%.70q is not a duration: write a number and a unit in quotes, such as "500ms", "15m" or "24h"`, fmt.Sprint(value))
		}
		*target = d
		return nil
	case *Date:
		if date, bare := value.(toml.LocalDate); bare {
			value = date.String()
		}
	case *Price:
		// People leave the quotes off prices.
		switch number := value.(type) {
		case int64:
			value = strconv.FormatInt(number, 10)
		case float64:
			value = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	given := reflect.ValueOf(value)
	switch {
	case given.Kind() == into.Kind(), given.CanInt() && into.CanFloat():
	case given.CanInt() && into.CanInt() && !into.OverflowInt(given.Int()):
	case into.CanInt():
		return errors.New("must be a whole number, without quotes")
	case into.CanFloat():
		return errors.New("must be a number, without quotes")
	case into.Kind() == reflect.Bool:
		return errors.New("must be true or false, without quotes")
	default:
		return errors.New("must be text in quotes")
	}
	into.Set(given.Convert(into.Type()))
	return nil
}
