package rights

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// maxPlatesInFile bounds the memory that a file of full passes can take.
const maxPlatesInFile = 3 * sheet.MaxRows

var passColumns = []sheet.Column{
	plateColumn,
	{Name: "holder", Aliases: []string{"name", "owner", "holder name", "customer", "车主", "姓名", "车主姓名"}},
	{Name: "valid_from", Need: sheet.Explicit, Aliases: []string{"from", "start", "start date", "starts", "开始日期", "生效日期", "开始时间"}},
	{Name: "valid_until", Need: sheet.Explicit, Aliases: []string{
		"valid to", "until", "to", "end", "end date", "expires", "expiry", "expiry date", "结束日期", "到期日期", "截止日期", "有效期至", "结束时间",
	}},
	{Name: "other_plates"},
	{Name: "spaces", Aliases: []string{"车位数"}},
	{Name: "swap_within"},
	{Name: "hours"},
}

// ExportPasses leaves out those that were cancelled before they began, since blank dates would read as no end.
func ExportPasses(to io.Writer, passes []Pass, zone *time.Location) error {
	w := sheet.NewWriter(to, namesOf(passColumns)...)
	for _, p := range passes {
		period, dated := p.Latest()
		if !dated {
			continue
		}
		var others []string
		for _, other := range p.Plates[1:] {
			others = append(others, string(other))
		}
		w.Row(sheet.Text(string(p.Plates[0])), sheet.Text(p.Holder),
			edgeValue(ShownFrom(period.From, zone), dayBegins), edgeValue(ShownUntil(period.Until, zone), dayEnds),
			sheet.Text(strings.Join(others, ", ")), sheet.Int(p.Spaces), sheet.Text(ShownSwap(p.Swap)), sheet.Text(strings.Join(ShownHours(p.Hours), "; ")))
	}
	return w.Flush()
}

// passRow is a row that was read without fault, and what becomes of it.
type passRow struct {
	*cells
	change Change
	// old is nil for a new pass, and next is nil unless the row is the one that says what its pass will be.
	old, next *Pass
}

type passPlanner struct {
	*Plan
	now time.Time
	// exact says that a row lists all of its pass's plates. Otherwise it only adds to them.
	exact  bool
	owners map[plate.Plate]*Pass
	rowOf  map[*Pass]*passRow
}

// PlanPasses merges a file into a lot's passes. Now is in the lot's zone.
func PlanPasses(file File, passes []Pass, now time.Time) (*Plan, error) {
	table, all, err := file.read(passColumns)
	if err != nil {
		return nil, err
	}
	if countPlates(all) > maxPlatesInFile {
		return nil, fmt.Errorf("%w: the limit is %d plates", sheet.ErrTooLarge, maxPlatesInFile)
	}
	p := passPlanner{Plan: newPlan(table), now: now, exact: table.Has("other_plates"), owners: map[plate.Plate]*Pass{}, rowOf: map[*Pass]*passRow{}}
	for i := range passes {
		for _, one := range passes[i].Plates {
			p.owners[one] = &passes[i]
		}
	}
	var rows []*passRow
	first := firstRows[*passRow]{}
	for _, c := range all {
		if row := (&passRow{cells: c, change: c.change()}); !c.faulty && first.admit(p.Plan, c.Row, row.change.Plates, row, sameRow) {
			rows = append(rows, row)
		}
	}
	// A pass goes by a row's first plate before any other's, so that a file can move a second car between passes.
	for _, row := range rows {
		p.match(row, row.change.Plates[:1])
	}
	for _, row := range rows {
		p.match(row, row.change.Plates[1:])
	}
	for _, row := range rows {
		p.apply(row)
	}
	for _, row := range rows {
		if p.checkPlates(row); row.next != nil {
			p.noteDepartures(row, first)
			p.count(Step{Pass: row.next}, row.old != nil, row.old != nil && row.old.Same(*row.next))
		}
	}
	return p.finish(table, all)
}

// countPlates reads none of them, so that a refusal is quick.
func countPlates(rows []*cells) (n int) {
	for _, row := range rows {
		for range strings.FieldsFuncSeq(row.Text(plateColumn.Name)+","+row.Text("other_plates"), isBetweenPlates) {
			n++
		}
	}
	return n
}

func sameRow(a, b *passRow) bool {
	x, y := a.change, b.change
	x.Plates, y.Plates = slices.Sorted(slices.Values(x.Plates)), slices.Sorted(slices.Values(y.Plates))
	return reflect.DeepEqual(x, y)
}

func (c *cells) change() Change {
	change := Change{
		Plates: union(c.plates(plateColumn.Name), c.plates("other_plates")), Holder: stated(c, "holder", ParseWords),
		From: c.instant("valid_from", ParseFrom), Until: c.instant("valid_until", ParseUntil),
		Swap:  stated(c, "swap_within", ParseSwap),
		Hours: stated(c, "hours", func(text string) ([]config.Stretch, error) { return ParseHours(text) }),
	}
	if c.Text("spaces") != "" {
		spaces, sound := c.Whole("spaces", 1, pass.MaxPlates)
		change.Spaces, c.faulty = spaces, c.faulty || !sound
	} else if c.table.Has("spaces") {
		change.Spaces = 1
	}
	// A remark under the table would otherwise become a pass for ever.
	if !c.faulty && c.table.Has("valid_until") && !slices.ContainsFunc(passColumns[1:], func(other sheet.Column) bool { return c.Text(other.Name) != "" }) {
		c.fault("valid_until", `the row has only a plate: give a date, or "never" for a pass with no end`)
	}
	return change
}

func union(plates, more []plate.Plate) []plate.Plate {
	plates = slices.Clone(plates)
	for _, one := range more {
		if !slices.Contains(plates, one) {
			plates = append(plates, one)
		}
	}
	return plates
}

// match gives a row the pass of one of some plates, unless it has one.
func (p *passPlanner) match(row *passRow, plates []plate.Plate) {
	for _, one := range plates {
		if owner := p.owners[one]; row.old == nil && owner != nil && (!p.exact || p.rowOf[owner] == nil) {
			row.old = owner
			if p.rowOf[owner] == nil {
				p.rowOf[owner] = row
			}
		}
	}
}

func (p *passPlanner) apply(row *passRow) {
	base, change := NewPass(), row.change
	if row.old != nil {
		base = *row.old
	} else if change.Until.IsZero() {
		row.fault("valid_until", "%s has no pass yet, so the file needs this column", change.Plates[0])
		return
	}
	// A file may give a row to each plate of one pass.
	first := p.rowOf[row.old]
	shared := first != nil && first.next != nil
	if shared {
		base.Plates = first.next.Plates
	}
	if !p.exact {
		change.Plates = union(base.Plates, change.Plates)
	}
	next, err := base.With(change, p.now)
	switch invalid, bad := errors.AsType[Invalid](err); {
	case bad:
		row.fault(invalid.Field, "%s", invalid.Problem)
	case !shared:
		if row.next = &next; row.old != nil {
			p.rowOf[row.old] = row
		}
	case next.sameTerms(*first.next):
		first.next.Plates = next.Plates
		p.Duplicates++
	default:
		row.fault(plateColumn.Name, "%s shares a pass with the plate on line %d, which says something else", row.change.Plates[0], first.Line)
	}
}

// noteDepartures says where a pass does not become just what its row says.
func (p *passPlanner) noteDepartures(row *passRow, listed firstRows[*passRow]) {
	if row.old == nil {
		return
	}
	const why = "since time that is past is never taken back"
	shown := func(at time.Time) string { return at.In(p.now.Location()).Format(time.DateTime) }
	was, _ := row.old.Latest()
	is, _ := row.next.Latest()
	if until := row.change.Until; !until.IsZero() && is.Until.After(until) {
		p.note(row.Row, "the pass ends at %s, %s", shown(is.Until), why)
	}
	// A renewal is joined to what it renews, which is no departure.
	if from := row.change.From; is.From.Before(from) && !from.Equal(row.old.GrantedFrom) && !is.Until.After(was.Until) {
		p.note(row.Row, "the pass still starts at %s, %s", shown(is.From), why)
	}
	unlisted := slices.DeleteFunc(slices.Clone(row.next.Plates), func(one plate.Plate) bool { return listed[one].says != nil })
	if len(unlisted) > 0 && row.old.Holder != row.next.Holder {
		p.note(row.Row, "the pass has a new holder, and still covers %s: to remove plates, add an other_plates column", unlisted[0])
	}
}

// checkPlates lets a row take a plate from another pass only if that has ended, or the file takes the plate off it.
func (p *passPlanner) checkPlates(row *passRow) {
	for _, one := range row.change.Plates {
		owner := p.owners[one]
		switch other := p.rowOf[owner]; {
		case owner == nil, owner == row.old, row.faulty:
		case other == nil && owner.Status(p.now) != Ended:
			row.fault(plateColumn.Name, "%s", owner.Taken(one))
		case other != nil && !p.exact:
			row.fault(plateColumn.Name, "%s is on the pass of line %d: to move it, list each pass's plates in an other_plates column", one, other.Line)
		}
	}
}
