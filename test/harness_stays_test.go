package test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/stay"
)

// fee is what a short stay costs in the default lot.
const fee = 500

// visit is a stay without its id and times.
type visit struct {
	Plate string
	// Exit is the reason for leaving. It is empty for a car that is inside.
	Exit      string
	Due, Paid int
	NoEntry   bool
}

// ledger is a gate or a cloud.
type ledger interface {
	stays(plate string) []stay.Summary
}

// sameVisits compares stays with visits, which are given in the order of their plates.
func sameVisits(stays []stay.Summary, want []visit) error {
	var got []visit
	for _, s := range stays {
		got = append(got, visit{string(s.Plate), string(s.ExitReason), int(s.Due), int(s.Paid), s.EnteredAt == nil})
	}
	slices.SortStableFunc(got, func(a, b visit) int { return cmp.Compare(a.Plate, b.Plate) })
	return same("visits", got, want)
}

// awaitVisits waits until a ledger holds these visits and no others.
func awaitVisits(t *testing.T, l ledger, want ...visit) {
	t.Helper()
	eventually(t, func() error { return sameVisits(l.stays(""), want) })
}
