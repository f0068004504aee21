package console

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/rights"
)

// passRow is an item of GET /lots/{lot}/passes.
type passRow struct {
	ID, Holder string
	Status     rights.Status
	Plates     texts
	Hours      texts
	Spaces     int
	From       edge `json:"valid_from"`
	Until      edge `json:"valid_until"`
}

type texts []string

// Lines is the value of a field that takes a list.
func (t texts) Lines() string { return strings.Join(t, "\n") }

// edge is the first or last second of a right, in its lot's zone.
type edge struct{ time.Time }

// Day is empty where there is no such edge.
func (e edge) Day() string {
	if e.IsZero() {
		return ""
	}
	return e.Format(time.DateOnly)
}

// Shown leaves out a time that only says "the whole day".
func (e edge) Shown() string {
	if clock := e.Format(time.TimeOnly); clock != "00:00:00" && clock != "23:59:59" {
		return e.Format("2006-01-02 15:04")
	}
	return e.Day()
}

// blockRow is an item of GET /lots/{lot}/blocklist.
type blockRow struct {
	Plate, Reason string
	Status        rights.Status
	Until         edge
}

// rightsPage is a page of passes, or of the blocklist.
type rightsPage struct {
	Passes    []passRow
	Blocklist []blockRow
	Next      string
	Fault     string `json:"-"`
	Pager     pager  `json:"-"`
}

func rightsView(list string) func(*visit) (rightsPage, error) {
	return func(v *visit) (rightsPage, error) {
		page, fault, err := search[rightsPage](v, v.inLot(list), v.pageQuery("q", "status", "after"))
		page.Fault, page.Pager = fault, v.pager("after", page.Next)
		return page, err
	}
}

// importCheck is what a file would do, or why it cannot be taken.
type importCheck struct {
	rights.Merged
	Refusal *refusal `json:"-"`
}

func importCheckView(v *visit) (importCheck, error) {
	query := v.query("dates", "charset")
	query.Set("dry_run", "true")
	check, err := call[importCheck](v, http.MethodPost, v.inLot(v.r.PathValue("list"), "import"), query, v.r.Body)
	if refused, is := errors.AsType[refusal](err); is && refused.Status == http.StatusUnprocessableEntity {
		return importCheck{Refusal: &refused}, nil
	}
	return check, err
}
