//go:build !services

package ledger_test

import (
	"regexp"
	"strings"
	"testing"
)

// Without statistics SQLite plans an empty ledger as it does a full one, so an index that misleads it shows here.
func TestAPlatesStaysAreFoundByItsIndex(t *testing.T) {
	b := newBooks(t)
	for _, query := range []string{
		`SELECT id FROM stays WHERE lot = 'a' AND plate = 'B' AND state <> 'unlisted' LIMIT 1`,
		`SELECT id FROM stays WHERE lot = 'a' AND plate = 'B' AND state = 'inside'`,
		`SELECT folded FROM stays WHERE lot = 'a' AND plate = 'B' AND began > 1 AND state <> 'unlisted' ORDER BY began LIMIT 1`,
		`SELECT folded FROM stays WHERE lot = 'a' AND plate = 'B' AND state <> 'unlisted' ORDER BY began DESC, id DESC LIMIT 1`,
		`SELECT id FROM stays WHERE lot = 'a' AND plate = 'B' AND began < 1 AND state = 'inside' LIMIT 1`,
		`SELECT folded FROM stays WHERE lot = 'a' AND plate = 'B' AND began < 1 AND state = 'left' ORDER BY began DESC LIMIT 100`,
		`SELECT folded FROM stays WHERE lot = 'a' AND plate = 'B' AND owed > 0 ORDER BY began DESC, id DESC LIMIT 10`,
	} {
		var step, parent, cost int
		var plan string
		must(t, b.DB().QueryRowContext(t.Context(), `EXPLAIN QUERY PLAN `+query).Scan(&step, &parent, &cost, &plan))
		if !strings.Contains(plan, "stays_by_plate (lot=? AND plate=?") {
			t.Errorf("%s\nis planned as %s", query, plan)
		}
	}
}

func TestReadingAheadSeeksEachKey(t *testing.T) {
	b := newBooks(t)
	// The keys themselves are scanned, and an index that is entered by the lot alone would be too.
	slow := regexp.MustCompile(`(?m)^SCAN \w+( USING .*)?$|\(lot=\?\)|AUTOMATIC|stays_by_plate`)
	for query, plan := range got(b.MemoPlans(t.Context()))(t) {
		if slow.MatchString(plan) {
			t.Errorf("%s\nis planned as\n%s", query, plan)
		}
	}
}
