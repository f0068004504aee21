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

// fillPage reads ever more rows at a time, in the order of their keys, until it has found a page and one more.
func fillPage[T any](q Listing, read func(after string, rows int) ([]T, error), key func(T) string, finds func(T) bool) (page Listed[T], err error) {
	const growth, every = 8, math.MaxInt32
	rows := q.Limit + 1
	if q.Limit == 0 {
		rows = every
	}
	for after := q.After; ; rows = min(rows, every/growth) * growth {
		items, err := read(after, rows)
		for _, item := range items {
			switch {
			case !finds(item):
			case q.Limit > 0 && len(page.Items) == q.Limit:
				page.Next = key(page.Items[q.Limit-1])
				return page, err
			default:
				page.Items = append(page.Items, item)
			}
		}
		if err != nil || len(items) < rows {
			return page, err
		}
		after = key(items[rows-1])
	}
}
