package match_test

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// find searches stays that are listed from the oldest.
func find(stays []plate.Plate, text plate.Plate, limit int) (found []plate.Plate) {
	search := match.NewSearch(text, limit, cmp.Compare[int])
	for i, p := range stays {
		search.Offer(p, i)
	}
	for _, i := range search.Found() {
		found = append(found, stays[i])
	}
	return found
}

func TestSearchToleratesPartialAndMisreadPlates(t *testing.T) {
	stays := append(plates("ABC123 川A7K352 XYZ789 QBC129"), "")
	for text, want := range map[plate.Plate]string{
		"BC1": "QBC129 ABC123", "8C1": "QBC129 ABC123", "K3S2": "川A7K352", "川": "川A7K352",
		"渝A7K352": "川A7K352", "A7K359": "川A7K352", "XYZ798": "XYZ789", "XY789": "XYZ789", "OHIOXYZ789": "XYZ789",
		"8C": "", "XYW": "", "XYZ000": "", "MNP456": "",
	} {
		if got := find(stays, text, 9); !slices.Equal(got, plates(want)) {
			t.Errorf("%s finds %v, want %s", text, got, want)
		}
	}
	if got := find(stays, "", 9); len(got) != len(stays) {
		t.Errorf("no text finds %v", got)
	}
}

func TestWeakMatchesNeverCrowdOutTheBest(t *testing.T) {
	stays := plates("XABC123 A8C123 ABC124 ABC125 ABC126 ABC127 ABC129")
	for limit, want := range map[int]string{
		0: "", 1: "XABC123", 2: "XABC123", 3: "A8C123 XABC123", 4: "ABC129 A8C123 XABC123",
		8: "ABC129 ABC127 ABC126 ABC125 ABC124 A8C123 XABC123",
	} {
		if got := find(stays, "ABC123", limit); !slices.Equal(got, plates(want)) {
			t.Errorf("limit %d: got %v, want %s", limit, got, want)
		}
	}
	if got := find(stays, "C12", 2); !slices.Equal(got, plates("ABC129 ABC127")) {
		t.Errorf("among equals got %v, want the newest two", got)
	}
}

// The gate offers stays by plate and the cloud by time, and both must find the same.
func TestTheOrderOfOffersMakesNoDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stays, text, limit := rapid.SliceOfN(anyPlate, 20, 60).Draw(t, "stays"), anyPlate.Draw(t, "text"), rapid.IntRange(1, 5).Draw(t, "limit")
		forwards, backwards := match.NewSearch(text, limit, cmp.Compare[int]), match.NewSearch(text, limit, cmp.Compare[int])
		for i, p := range stays {
			forwards.Offer(p, i)
		}
		for i, p := range slices.Backward(stays) {
			backwards.Offer(p, i)
		}
		if a, b := forwards.Found(), backwards.Found(); !slices.Equal(a, b) || len(a) > limit {
			t.Fatalf("got %v and %v", a, b)
		}
	})
}
