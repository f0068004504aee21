package storebench_test

import (
	"testing"
	"testing/synctest"

	"github.com/boomgate/boomgate/agent/storebench"
)

func TestAYearLeavesTheStoreNoLargerThan60Days(t *testing.T) {
	// Virtual time keeps a slow machine from looking like a stalled disk.
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		r, err := storebench.Year(t.Context(), dir, 15)
		if err != nil {
			t.Fatal(err)
		}
		if t.Logf("%+v", r); r.Day60 == 0 || r.Largest*100 > r.Day60*120 || r.PerCar < r.PerFact || r.PerFact < 4096 {
			t.Error("the store has grown by over 20%, or the writes were not counted")
		}
		if _, err := storebench.Year(t.Context(), dir, 15); err == nil {
			t.Error("made-up cars went into a store that was there")
		}
	})
}
