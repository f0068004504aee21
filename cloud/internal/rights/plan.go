package rights

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Plan is what a file would do. Its steps have been checked, and cannot be refused.
type Plan struct {
	Steps []Step
	Merged
}

// Step has one field set.
type Step struct {
	Pass  *Pass  `json:"pass,omitempty"`
	Block *Block `json:"block,omitempty"`
	Car   *Car   `json:"car,omitempty"`
	// Rules are a tariff that later steps name.
	Rules []byte `json:"rules,omitempty"`
}

// Plates are those that the step is about.
func (s Step) Plates() []plate.Plate {
	switch {
	case s.Pass != nil:
		return s.Pass.Plates
	case s.Block != nil:
		return []plate.Plate{s.Block.Plate}
	case s.Car != nil:
		return []plate.Plate{s.Car.Plate}
	}
	return nil
}

// Merged counts a file's rows by what becomes of them.
type Merged struct {
	Added      int `json:"added"`
	Changed    int `json:"changed"`
	Unchanged  int `json:"unchanged"`
	Duplicates int `json:"duplicates" doc:"Rows that say what an earlier row says"`

	IgnoredColumns []string `json:"ignored_columns" nullable:"false"`
	Notes          []string `json:"notes" nullable:"false" doc:"The first 1000 rows that are sound, but are not taken just as written"`
}

func newPlan(table *sheet.Table) *Plan {
	return &Plan{Merged: Merged{IgnoredColumns: append([]string{}, table.Ignored...), Notes: []string{}}}
}

// count takes a step, unless it would change nothing.
func (p *Plan) count(step Step, known, same bool) {
	switch {
	case !known:
		p.Added++
	case same:
		p.Unchanged++
		return
	default:
		p.Changed++
	}
	p.Steps = append(p.Steps, step)
}

func (p *Plan) note(row sheet.Row, format string, args ...any) {
	if len(p.Notes) < sheet.MaxFaults {
		p.Notes = append(p.Notes, fmt.Sprintf("line %d: ", row.Line)+fmt.Sprintf(format, args...))
	}
}

// noteDoubts names what was taken although it could have meant something else.
func (p *Plan) noteDoubts(rows []*cells) {
	if at := slices.IndexFunc(rows, func(c *cells) bool { return c.dotted != "" }); at >= 0 {
		p.note(rows[at].Row, "%.50q and other dates with dots are read with the day first: if the month is first, add dates=mdy", rows[at].dotted)
	}
	for _, row := range rows {
		if at := slices.IndexFunc(row.named, looksLikeWords); at >= 0 {
			p.note(row.Row, "%s is taken as a plate, but does not look like one", row.named[at])
		}
	}
}

// finish puts the steps in the order of their plates, in which a store's indexes take them fastest.
func (p *Plan) finish(table *sheet.Table, rows []*cells) (*Plan, error) {
	p.noteDoubts(rows)
	slices.SortFunc(p.Steps, func(a, b Step) int { return slices.Compare(a.Plates(), b.Plates()) })
	return p, table.Err()
}

// firstRows finds, for each plate, the first row that names it.
type firstRows[T any] map[plate.Plate]firstRow[T]

type firstRow[T any] struct {
	line int
	says T
}

// admit reports whether a row is the first for its plates. A later one is a duplicate if it says the same, and otherwise a fault.
func (first firstRows[T]) admit(plan *Plan, row sheet.Row, plates []plate.Plate, says T, same func(a, b T) bool) bool {
	for _, one := range plates {
		earlier, named := first[one]
		switch {
		case !named:
			continue
		case same(earlier.says, says):
			plan.Duplicates++
		default:
			row.Fault(plateColumn.Name, "%s is also on line %d, which says something else", one, earlier.line)
		}
		return false
	}
	for _, one := range plates {
		first[one] = firstRow[T]{row.Line, says}
	}
	return true
}

var plateColumn = sheet.Column{Name: "plate", Need: sheet.Required, Aliases: []string{
	"plates", "plate number", "plate no", "licence plate", "license plate", "number plate", "registration", "vrm", "车牌", "车牌号", "车牌号码",
}}

// cells reads a row, and remembers whether all that it read was sound.
type cells struct {
	sheet.Row
	table   *sheet.Table
	options sheet.Options
	faulty  bool
	// named are its plates, and dotted is a date of its whose day and month could be swapped.
	named  []plate.Plate
	dotted string
}

// stated reads a cell, blank or not. It returns nil if the file has no such column or the cell is bad.
func stated[T any](c *cells, column string, parse func(string) (T, error)) *T {
	if !c.table.Has(column) {
		return nil
	}
	value, err := parse(c.Text(column))
	if err != nil {
		c.fault(column, "%v", err)
		return nil
	}
	return &value
}

func (c *cells) fault(column, format string, args ...any) {
	c.faulty = true
	c.Fault(column, format, args...)
}

// instant is zero where stated is nil.
func (c *cells) instant(column string, parse func(string, sheet.Options) (time.Time, error)) time.Time {
	if sheet.AssumesDayFirst(c.Text(column), c.options) {
		c.dotted = cmp.Or(c.dotted, c.Text(column))
	}
	return *cmp.Or(stated(c, column, func(text string) (time.Time, error) { return parse(text, c.options) }), &time.Time{})
}

// plates reads a column that lists some, or none.
func (c *cells) plates(column string) []plate.Plate {
	plates, err := ParsePlates(c.Text(column))
	if err != nil {
		c.fault(column, "%v", err)
	} else if len(plates) == 0 && column == plateColumn.Name {
		c.fault(column, "%v", errBlank)
	}
	c.named = append(c.named, plates...)
	return plates
}

// plate reads the plate column, which must hold just one.
func (c *cells) plate() plate.Plate {
	one, err := ParsePlate(c.Text(plateColumn.Name))
	if err != nil {
		c.fault(plateColumn.Name, "%v", err)
	}
	c.named = append(c.named, one)
	return one
}

// File is an uploaded table, and what settles its doubts. The Zone is the lot's.
type File struct {
	Bytes []byte
	sheet.Options
}

func (f File) read(columns []sheet.Column) (*sheet.Table, []*cells, error) {
	table, err := sheet.Read(f.Bytes, columns, f.Options)
	if err != nil {
		return nil, nil, err
	}
	// A file that has lost its line ends is all header, and would otherwise seem to have been imported.
	if len(table.Rows) == 0 && len(table.Ignored) > 0 && table.Err() == nil {
		var faults sheet.Faults
		faults.Add(0, "", "it has no rows under its header: with curl, send it with --data-binary, since -d strips line ends")
		return nil, nil, faults.Err()
	}
	rows := make([]*cells, len(table.Rows))
	for i, row := range table.Rows {
		rows[i] = &cells{Row: row, table: table, options: f.Options}
	}
	return table, rows, nil
}

func namesOf(columns []sheet.Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

// edgeValue writes a start or a last second as a date, if it is at that edge of its day.
func edgeValue(shown *time.Time, edge string) sheet.Value {
	switch {
	case shown == nil:
		return sheet.Value{}
	case shown.Format(time.TimeOnly) == edge && sheet.Time(*shown) == sheet.Text(shown.Format(time.DateTime)):
		return sheet.Date(*shown)
	}
	return sheet.Text(shown.Format(time.RFC3339))
}

const dayBegins, dayEnds = "00:00:00", "23:59:59"
