package bays

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/config"
)

// The limits of a layout.
const (
	MaxRows    = 100
	MaxColumns = 100
	MaxLabel   = 4
	MaxNumber  = 9999
)

// Kind says what a bay is fit for.
type Kind string

const (
	Standard   Kind = "standard"
	Accessible Kind = "accessible"
	Charging   Kind = "charging"
	Large      Kind = "large"
)

// Kinds has every kind, in the order in which they are shown.
var Kinds = []Kind{Standard, Accessible, Charging, Large}

// Zone is a named part of a lot.
type Zone struct {
	Lot      string `json:"lot"`
	ID       string `json:"id"`
	Name     string `json:"name" doc:"What drivers are told. The default is the id"`
	Layout   Layout `json:"layout"`
	Revision int64  `json:"revision" doc:"Counts the zone's edits, from 1"`
}

// Undrawn is the Revision that an edit names to make a zone only if there is none.
const Undrawn = -1

// Layout is a grid. A short row ends in gaps.
type Layout struct {
	Rows []Row `json:"rows"`
}

// Row is one line of a layout. One with no bays is an aisle, and needs no label.
type Row struct {
	Label string `json:"label,omitempty" doc:"As painted on the ground: up to 4 letters and digits"`
	Cells []Cell `json:"cells,omitempty" doc:"From left to right. An empty object is a gap"`
}

// Cell is a bay or, if it is zero, a gap.
type Cell struct {
	Kind   Kind `json:"kind,omitempty" enum:"standard,accessible,charging,large"`
	Number int  `json:"number,omitempty" doc:"As painted on the ground. The default is one more than that of the bay to its left, or 1"`
}

// Bay is a cell that is no gap, with its place in the layout.
type Bay struct {
	Name  string
	Label string
	Cell
	// Row and Column count from 0.
	Row, Column int
}

// NameOf is what a bay is called: "B7", or "2-7" where the label ends in a digit.
func NameOf(label string, number int) string {
	if last, _ := utf8.DecodeLastRuneInString(label); unicode.IsDigit(last) {
		label += "-"
	}
	return label + strconv.Itoa(number)
}

// Fold gives every spelling of a label or a bay's name the same one.
func Fold(name string) string { return strings.ToUpper(strings.TrimSpace(norm.NFKC.String(name))) }

// Bays goes row by row, from left to right.
func (l Layout) Bays() iter.Seq[Bay] {
	return func(yield func(Bay) bool) {
		for r, row := range l.Rows {
			for c, cell := range row.Cells {
				if cell.Kind != "" && !yield(Bay{NameOf(row.Label, cell.Number), row.Label, cell, r, c}) {
					return
				}
			}
		}
	}
}

// Columns is the length of the longest row.
func (l Layout) Columns() (most int) {
	for _, row := range l.Rows {
		most = max(most, len(row.Cells))
	}
	return most
}

// Bay finds a bay by its exact name.
func (l Layout) Bay(name string) (Bay, bool) {
	digits := name[len(strings.TrimRight(name, "0123456789")):]
	number, _ := strconv.Atoi(digits) // No bay has the number 0.
	for r, row := range l.Rows {
		if number == 0 || !strings.HasPrefix(name, row.Label) || NameOf(row.Label, number) != name {
			continue
		}
		if c := slices.IndexFunc(row.Cells, func(cell Cell) bool { return cell.Number == number }); c >= 0 {
			return Bay{name, row.Label, row.Cells[c], r, c}, true
		}
	}
	return Bay{}, false
}

// Grid is a layout of standard bays, in rows A, B, and so on to Z, AA, AB.
func Grid(rows, columns int) (l Layout) {
	for r := range rows {
		var row Row
		for n := r + 1; n > 0; n = (n - 1) / 26 {
			row.Label = string(rune('A'+(n-1)%26)) + row.Label
		}
		for c := range columns {
			row.Cells = append(row.Cells, Cell{Standard, c + 1})
		}
		l.Rows = append(l.Rows, row)
	}
	return l
}

// Checked returns the zone as it is stored, with its defaults filled in.
func (z Zone) Checked() (_ Zone, err error) {
	if err := config.CheckID(z.ID); err != nil {
		return z, Refuse(Invalid, "zone: %v", err)
	}
	if z.Name, err = tidyName(z.Name); err != nil {
		return z, err
	}
	z.Name = cmp.Or(z.Name, z.ID)
	z.Layout, err = z.Layout.checked()
	return z, err
}

func (l Layout) checked() (tidy Layout, err error) {
	if len(l.Rows) > MaxRows || l.Columns() > MaxColumns {
		return l, Refuse(Invalid, "layout: it may have at most %d rows and %d columns", MaxRows, MaxColumns)
	}
	tidy.Rows = make([]Row, len(l.Rows))
	for r, row := range l.Rows {
		if tidy.Rows[r], err = row.checked(r + 1); err != nil {
			return l, err
		}
	}
	named := map[string]bool{}
	for bay := range tidy.Bays() {
		if named[bay.Name] {
			return l, refuseBay(Invalid, bay.Name, "the layout has it twice")
		}
		named[bay.Name] = true
	}
	if len(named) == 0 {
		return l, Refuse(Invalid, "layout: it needs at least one bay")
	}
	return tidy, nil
}

func (r Row) checked(place int) (Row, error) {
	r.Label, r.Cells = Fold(r.Label), slices.Clone(r.Cells)
	if utf8.RuneCountInString(r.Label) > MaxLabel || strings.ContainsFunc(r.Label, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		return r, Refuse(Invalid, "row %d: a label is up to %d letters and digits", place, MaxLabel)
	}
	last := 0
	for c, cell := range r.Cells {
		if cell == (Cell{}) {
			continue
		}
		last = cmp.Or(cell.Number, last+1)
		switch {
		case r.Label == "":
			return r, Refuse(Invalid, "row %d: it has bays, so it needs a label", place)
		case !slices.Contains(Kinds, cell.Kind):
			return r, Refuse(Invalid, "row %d, column %d: the kind must be one of %v, and a gap has no number", place, c+1, Kinds)
		case last < 1 || last > MaxNumber:
			return r, Refuse(Invalid, "row %d, column %d: a bay's number is from 1 to %d", place, c+1, MaxNumber)
		}
		r.Cells[c].Number = last
	}
	return r, nil
}
