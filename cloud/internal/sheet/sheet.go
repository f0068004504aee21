// Package sheet reads tables as people and spreadsheets save them, and writes tables that are safe to open.
//
// [Read] finds the header and the rows. A [Row]'s readers record what is wrong with a cell and carry on,
// so that [Table.Err] can name every bad row at once.
package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	MaxBytes = 32 << 20
	MaxRows  = 100_000
	// MaxFaults is how many are named. The rest are counted.
	MaxFaults = 1000
)

// ErrTooLarge is wrapped by the error for a file that is over MaxBytes or MaxRows.
var ErrTooLarge = errors.New("the file is too large")

// Column is one that the caller can use. Case, spacing, punctuation and a remark in brackets do not count in its names.
type Column struct {
	Name    string
	Aliases []string
	Need    Need
}

// Need says how much of a column may be missing. Whether a cell may be blank is the caller's to say.
type Need int

const (
	// Optional may be missing from the file, and from the end of a row.
	Optional Need = iota
	// Explicit may be missing from the file. If it is there, a row that stops short of it is a fault.
	Explicit
	// Required must be in the header and in every row.
	Required
)

// Options settle what a file leaves open. Messages call them by the names of their query parameters: charset, dates and decimal.
type Options struct {
	// Charset is a WHATWG label such as "gbk". Without one a file is UTF-8, or UTF-16 with a byte order mark.
	Charset string
	Dates   DateOrder
	Decimal DecimalMark
	// Zone is that of times which name no offset. Nil is UTC.
	Zone *time.Location
}

// Table is the rows under a file's header, less those that are blank, repeat the header or give its totals.
type Table struct {
	Rows []Row
	// Ignored are the header's other names.
	Ignored []string

	options Options
	// places has, for each column that the file has, its place in a Row's cells.
	places map[string]int
	faults Faults
}

// Has reports whether the file has a column.
func (t *Table) Has(column string) bool {
	_, has := t.places[column]
	return has
}

// Err returns the *Faults found so far, or nil.
func (t *Table) Err() error { return t.faults.Err() }

// Row is one row of a table. Its readers take a Column's Name.
type Row struct {
	// Line is where it starts in the file, counting from 1.
	Line  int
	table *Table
	cells []string
}

// Text returns a cell as Clean leaves it, or "" if the file has no such column.
func (r Row) Text(column string) string {
	if place, has := r.table.places[column]; has {
		return r.cells[place]
	}
	return ""
}

// Need reports whether a cell has anything in it, and records a fault if not.
func (r Row) Need(column string) bool {
	if r.Text(column) == "" {
		r.Fault(column, "it is blank")
	}
	return r.Text(column) != ""
}

// Fault records what is wrong with a cell or, with no column, with the row.
func (r Row) Fault(column, format string, args ...any) {
	r.table.faults.Add(r.Line, column, format, args...)
}

// Cell reads a cell with parse. It reports false for one that is blank, and for a bad one, whose fault it records.
func Cell[T any](r Row, column string, parse func(string) (T, error)) (value T, ok bool) {
	text := r.Text(column)
	if text == "" {
		return value, false
	}
	value, err := parse(text)
	if err != nil {
		r.Fault(column, "%v", err)
	}
	return value, err == nil
}

// Fault is one mistake in a file.
type Fault struct {
	// Line is 0 for the file as a whole, and Column is empty for a whole row.
	Line    int
	Column  string
	Problem string
}

// Place is such as "line 3, valid_from".
func (f Fault) Place() string {
	switch {
	case f.Line == 0:
		return "the file"
	case f.Column == "":
		return fmt.Sprintf("line %d", f.Line)
	}
	return fmt.Sprintf("line %d, %s", f.Line, f.Column)
}

func (f Fault) Error() string { return f.Place() + ": " + f.Problem }

// Faults is the error for a file that cannot be used.
type Faults struct {
	List []Fault
	// More counts those past MaxFaults.
	More int
}

func (fs *Faults) Add(line int, column, format string, args ...any) {
	if len(fs.List) == MaxFaults {
		fs.More++
		return
	}
	fs.List = append(fs.List, Fault{line, column, fmt.Sprintf(format, args...)})
}

// Err returns the faults in the file's order, or nil if there are none.
func (fs *Faults) Err() error {
	if len(fs.List) == 0 {
		return nil
	}
	slices.SortStableFunc(fs.List, func(a, b Fault) int { return a.Line - b.Line })
	return fs
}

// Error gives the first few faults, and counts the others.
func (fs *Faults) Error() string {
	const few = 3
	var parts []string
	for _, f := range fs.List[:min(few, len(fs.List))] {
		parts = append(parts, f.Error())
	}
	if rest := len(fs.List) + fs.More - few; rest > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, "; ")
}

func oneFault(line int, format string, args ...any) error {
	var faults Faults
	faults.Add(line, "", format, args...)
	return faults.Err()
}
