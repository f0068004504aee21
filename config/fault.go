package config

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Fault is one mistake in a file.
type Fault struct {
	File string
	// Line is 0 when the file has no line to point at.
	Line int
	// Key is a dotted path such as "lane[2].open.pulse", counting from 1.
	Key     string
	Problem string
}

func (f Fault) Error() string {
	text := f.File
	if f.Line > 0 {
		text += fmt.Sprintf(":%d", f.Line)
	}
	if f.Key != "" {
		text += ": " + f.Key
	}
	return text + ": " + f.Problem
}

// Faults is the error that the Parse functions return: every mistake found, in file order.
type Faults []Fault

func (fs Faults) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.Error()
	}
	return strings.Join(lines, "\n")
}

// CheckID reports whether id can name a lot, gate, lane or board. The rule
// keeps ids safe in MQTT topics, client ids and URLs.
func CheckID(id string) error {
	foreign := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '-' }
	if id == "" || len(id) > 64 || strings.ContainsFunc(id, foreign) {
		return fmt.Errorf("%.70q is not an id: use 1 to 64 of a-z, 0-9, - and _", id)
	}
	return nil
}

// key is the path of a value in a file.
type key string

// Real keys are far shorter. The limits keep a hopeless file from costing much memory or filling a message.
const maxNameInKey, maxKey = 70, 300

func (k key) dot(name string) key {
	if len(k) > maxKey {
		return k
	}
	name = fmt.Sprintf("%.*s", maxNameInKey, name)
	if k == "" {
		return key(name)
	}
	return k + "." + key(name)
}

func (k key) item(index int) key {
	if len(k) > maxKey {
		return k
	}
	return key(fmt.Sprintf("%s[%d]", k, index+1))
}

func (k key) parent() key {
	return k[:max(0, strings.LastIndexAny(string(k), ".["))]
}

// maxFaults keeps the answer to a hopeless file short enough for a status message.
const maxFaults = 50

// report gathers the faults of one file.
type report struct {
	file   string
	lines  map[key]int
	faulty map[key]bool
	faults Faults
}

// add records a fault, unless the key or a table around it already has one:
// a value that could not be read would fail every later check too.
func (r *report) add(k key, format string, args ...any) {
	if len(r.faults) == maxFaults {
		return
	}
	line := 0
	for at := k; at != ""; at = at.parent() {
		if r.faulty[at] {
			return
		}
		if line == 0 {
			line = r.lines[at]
		}
	}
	r.faulty[k] = true
	r.faults = append(r.faults, Fault{File: r.file, Line: line, Key: string(k), Problem: fmt.Sprintf(format, args...)})
}

func (r *report) check(k key, err error) {
	if err != nil {
		r.add(k, "%v", err)
	}
}

// has reports whether the file sets k.
func (r *report) has(k key) bool { return r.lines[k] > 0 }

func (r *report) err() error {
	if len(r.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(r.faults, func(a, b Fault) int { return a.Line - b.Line })
	return r.faults
}

func oneOf[T ~string](r *report, k key, value T, choices ...T) {
	if slices.Contains(choices, value) {
		return
	}
	quoted := make([]string, len(choices))
	for i, choice := range choices {
		quoted[i] = fmt.Sprintf("%q", choice)
	}
	r.add(k, "%.70q is not one of %s", value, strings.Join(quoted, ", "))
}

func between[T int | int64 | float64 | time.Duration](r *report, k key, value, low, high T) {
	if inRange := value >= low && value <= high; !inRange {
		r.add(k, "%v is out of range: use %v to %v", value, low, high)
	}
}
