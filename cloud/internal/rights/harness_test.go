package rights_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/ids"
)

// berlin's clocks change, on 29 March and 25 October 2026.
var berlin = func() *time.Location {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		panic(err)
	}
	return zone
}()

var today = time.Date(2026, 3, 10, 12, 0, 0, 0, berlin)

func file(text string) rights.File {
	return rights.File{Bytes: []byte(text), Options: sheet.Options{Zone: berlin}}
}

// outcome is a plan's counts and notes, or every one of its faults.
func outcome(plan *rights.Plan, err error) string {
	if faults, bad := errors.AsType[*sheet.Faults](err); bad {
		return fmt.Sprint(faults.List)
	} else if err != nil {
		return err.Error()
	}
	counts := fmt.Sprintf("%d added, %d changed, %d unchanged, %d duplicates", plan.Added, plan.Changed, plan.Unchanged, plan.Duplicates)
	return strings.Join(append([]string{counts}, plan.Notes...), "; ")
}

// passList stands in for a lot's passes in the ledger.
type passList []rights.Pass

func (l *passList) merge(text string, now time.Time) string {
	plan, err := rights.PlanPasses(file(text), *l, now)
	for i := 0; err == nil && i < len(plan.Steps); i++ {
		l.put(*plan.Steps[i].Pass)
	}
	return outcome(plan, err)
}

func (l *passList) put(next rights.Pass) {
	at := slices.IndexFunc(*l, func(p rights.Pass) bool { return p.ID == next.ID })
	if at < 0 {
		next.ID, at, *l = ids.New(), len(*l), append(*l, next)
	}
	for i, other := range *l {
		(*l)[i] = other.Without(next.Plates...)
	}
	(*l)[at] = next
	*l = slices.DeleteFunc(*l, func(p rights.Pass) bool { return len(p.Plates) == 0 })
}

func (l *passList) export() string {
	var text bytes.Buffer
	if err := rights.ExportPasses(&text, *l, berlin); err != nil {
		return err.Error()
	}
	return text.String()
}

// rows is an export without its header, with a space between rows.
func rows(export string) string {
	_, rest, _ := strings.Cut(export, "\r\n")
	return strings.TrimSpace(strings.ReplaceAll(rest, "\r\n", " "))
}
