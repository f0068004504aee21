package ledger

import (
	"math"

	"github.com/boomgate/boomgate/cloud/internal/rights"
)

// Listing asks for the passes or blocked plates that a search finds. The zero Listing asks for them all.
type Listing struct {
	rights.Search
	// After is the Next of the page before.
	After string
	// Limit is 0 for no limit.
	Limit int
}

// Listed is one page. Next is empty on the last.
type Listed[T any] struct {
	Items []T
	Next  string
}

// fillPage reads ever more rows at a time, in the order of their keys, until pick has found a page and one more.
func fillPage[Row, T any](q Listing, read func(after string, rows int) ([]Row, error), key func(Row) string, pick func(Row) (T, bool, error)) (page Listed[T], err error) {
	const growth, every = 8, math.MaxInt32
	rows := q.Limit + 1
	if q.Limit == 0 {
		rows = every
	}
	var last Row
	for after := q.After; ; rows = min(rows, every/growth) * growth {
		items, err := read(after, rows)
		for _, row := range items {
			switch item, found, err := pick(row); {
			case err != nil:
				return page, err
			case !found:
			case q.Limit > 0 && len(page.Items) == q.Limit:
				page.Next = key(last)
				return page, nil
			default:
				page.Items, last = append(page.Items, item), row
			}
		}
		if err != nil || len(items) < rows {
			return page, err
		}
		after = key(items[rows-1])
	}
}
