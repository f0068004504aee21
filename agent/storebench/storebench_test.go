package storebench

import (
	"testing"
	"testing/synctest"
)

func TestAYearLeavesTheStoreNoLargerThan60Days(t *testing.T) {
	// Virtual time keeps a slow machine from looking like a stalled disk.
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		r, err := year(t.Context(), dir, 2)
		if err != nil {
			t.Fatal(err)
		}
		// So small a file would grow by over 20% in its least step, so it is allowed one, and its records are held to the bound.
		const step = 300 << 10
		if t.Logf("%+v", r); r.Day60.Records == 0 || r.Day365.Records*100 > r.Day60.Records*120 || r.Largest > r.Day60.File+step {
			t.Error("the store has grown by over 20%")
		}
		if r.PerCar < r.PerFact || r.PerFact < 4096 {
			t.Error("the writes were not counted")
		}
		if _, err := year(t.Context(), dir, 2); err == nil {
			t.Error("made-up cars went into a store that was there")
		}
	})
}
