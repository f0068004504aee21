package rights

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

const (
	// clockSlack allows for the clock of the system that made the file.
	clockSlack = 5 * time.Minute
	// maxYears tells a forgotten car from a mistyped year.
	maxYears = 5
)

// Car is one that was inside when its lot went live.
type Car struct {
	Plate     plate.Plate    `json:"plate"`
	EnteredAt time.Time      `json:"entered_at"`
	Tariff    tariff.Hash    `json:"tariff"`
	Currency  money.Currency `json:"currency"`
}

// AccountedFor reports whether a stay, which is nil or the latest of the car's plate, knows better than a file:
// it has the car inside, or saw it leave after the file's time.
func (c Car) AccountedFor(s *stay.Stay) bool {
	return s != nil && (s.Exit == nil || !s.Exit.At.Before(c.EnteredAt))
}

var carColumns = []sheet.Column{
	plateColumn,
	{Name: "entered_at", Need: sheet.Required, Aliases: []string{"entered", "entry", "entry time", "time in", "in time", "arrived", "入场时间", "进场时间"}},
	{Name: "class", Aliases: []string{"tariff"}},
}

// ExportCars writes the stays that are open. A class that the lot no longer has is left blank.
func ExportCars(to io.Writer, stays []stay.Stay, lot *policy.Policy) error {
	w := sheet.NewWriter(to, namesOf(carColumns)...)
	for _, s := range stays {
		var class sheet.Value
		if s.Rules != nil {
			if _, current := lot.ClassNamed(s.Rules.Name); current {
				class = sheet.Text(s.Rules.Name)
			}
		}
		w.Row(sheet.Text(string(s.Plate)), sheet.Time(s.Entry.At.In(lot.Zone)), class)
	}
	return w.Flush()
}

// PlanCars adds a file's cars to a lot. Now is in the lot's zone. Known returns the stay that accounts for a car, or nil.
func PlanCars(file File, lot *policy.Policy, now time.Time, known func(Car) (*stay.Stay, error)) (*Plan, error) {
	table, rows, err := file.read(carColumns)
	if err != nil {
		return nil, err
	}
	plan, first, sent := newPlan(table), firstRows[Car]{}, map[tariff.Hash]bool{}
	for _, row := range rows {
		one := row.plate()
		class := row.class(lot, one)
		car := Car{Plate: one, EnteredAt: row.instant("entered_at", parseEntry), Tariff: class.Hash, Currency: lot.Money()}
		if row.faulty || !first.admit(plan, row.Row, []plate.Plate{one}, car, func(a, b Car) bool { return a == b }) {
			continue
		}
		s, err := known(car)
		switch {
		case err != nil:
			return nil, err
		case s == nil:
			row.checkEntry(car.EnteredAt, now)
			if !sent[class.Hash] {
				sent[class.Hash], plan.Steps = true, append(plan.Steps, Step{Rules: class.Rules})
			}
		case s.Exit != nil:
			plan.note(row.Row, "%s left at %s, and is not brought back", one, s.Exit.At.In(lot.Zone).Format(time.DateTime))
		case s.Began().Sub(car.EnteredAt).Abs() > clockSlack:
			plan.note(row.Row, "%s is already inside, and keeps its entry of %s", one, s.Began().In(lot.Zone).Format(time.DateTime))
		}
		plan.count(Step{Car: &car}, s != nil, true)
	}
	return plan.finish(table, rows)
}

func (c *cells) class(lot *policy.Policy, one plate.Plate) policy.Class {
	name := c.Text("class")
	if name == "" {
		return lot.ClassOf(one, "")
	}
	if class, known := lot.ClassNamed(name); known {
		return class
	}
	var alike []policy.Class
	var names []string
	for _, class := range lot.Classes {
		if names = append(names, class.Tariff.Name); sheet.SameName(class.Tariff.Name, name) {
			alike = append(alike, class)
		}
	}
	if len(alike) != 1 {
		c.fault("class", "the lot file has no tariff named %.50q, only %.200s", name, strings.Join(names, ", "))
		return policy.Class{}
	}
	return alike[0]
}

func parseEntry(text string, options sheet.Options) (time.Time, error) {
	moment, err := sheet.ParseTime(text, options)
	switch {
	case text == "":
		err = errBlank
	case err == nil && moment.WholeDay:
		err = fmt.Errorf("%.50q has no time of day, on which the fee depends", text)
	}
	return moment.UTC(), err
}

// checkEntry is only for a car that is new here: a gate with a wrong clock can have recorded any time, and an export repeats it.
func (c *cells) checkEntry(at, now time.Time) {
	switch text := c.Text("entered_at"); {
	case at.After(now.Add(clockSlack)):
		c.fault("entered_at", "%.50q is in the future: it is now %s in %s", text, now.Format(time.DateTime), now.Location())
	case at.Before(now.AddDate(-maxYears, 0, 0)):
		c.fault("entered_at", "%.50q is over %d years ago", text, maxYears)
	}
}
