package cluster

import (
	"fmt"
	"slices"
	"testing"
)

func ownerAmong(t *testing.T, lot string, numbers ...int) (owner int) {
	t.Helper()
	for i, number := range numbers {
		if r := (roll{number: number, others: slices.Delete(slices.Clone(numbers), i, i+1)}); r.owns(lot, true) {
			if owner != 0 {
				t.Fatalf("replicas %d and %d both own %s", owner, number, lot)
			}
			owner = number
		}
	}
	return owner
}

func TestLotsAreSharedEvenlyAndOnlyALeaversLotsMove(t *testing.T) {
	shares := map[int]int{}
	for i := range 3000 {
		lot := fmt.Sprint("lot-", i)
		before, after := ownerAmong(t, lot, 1, 2, 3), ownerAmong(t, lot, 1, 3)
		if shares[before]++; after == 0 || before != 2 && after != before {
			t.Fatalf("%s went from replica %d to %d", lot, before, after)
		}
	}
	if len(shares) != 3 || min(shares[1], shares[2], shares[3]) < 900 {
		t.Errorf("the shares are %v", shares)
	}
}
