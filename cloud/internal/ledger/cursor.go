package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Cursor is a place in a list that runs from the newest to the oldest. The zero Cursor is before its start and after its end.
type Cursor struct {
	at   int64
	stay string
	// n tells a stay's payments apart.
	n int
}

// ParseCursor reads what String wrote.
func ParseCursor(text string) (c Cursor, err error) {
	if text == "" {
		return c, nil
	}
	_, err = fmt.Sscanf(strings.ReplaceAll(text, "_", " "), "%d %s %d", &c.at, &c.stay, &c.n)
	if err != nil || uuid.Validate(c.stay) != nil || c.String() != text {
		return Cursor{}, errors.New(`it is not the "next" of an earlier page`)
	}
	return c, nil
}

func (c Cursor) String() string {
	if c == (Cursor{}) {
		return ""
	}
	return fmt.Sprintf("%d_%s_%d", c.at, c.stay, c.n)
}

func oldestFirst(a, b Cursor) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.stay, b.stay))
}

// Stretch asks for one page of a list that is in order of time.
type Stretch struct {
	// From is included and Until is not. Either may be zero.
	From, Until time.Time
	Before      Cursor
	Limit       int
}

// end is whichever of Before and Until leaves less. Given both, SQLite would seek to one and scan to the other.
func (s Stretch) end() Cursor {
	end := Cursor{at: math.MaxInt64}
	if !s.Until.IsZero() {
		end.at = s.Until.UnixNano()
	}
	if s.Before != (Cursor{}) && s.Before.at < end.at {
		return s.Before
	}
	return end
}

// terms gathers a query's conditions, and numbers their arguments.
type terms struct {
	conditions []string
	args       []any
}

// and returns the terms with one more condition, in which each ? stands for an argument.
func (t terms) and(condition string, args ...any) terms {
	for i := range args {
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(t.args)+i+1), 1)
	}
	return terms{append(slices.Clip(t.conditions), condition), append(slices.Clip(t.args), args...)}
}

func (t terms) String() string { return strings.Join(t.conditions, " AND ") }
