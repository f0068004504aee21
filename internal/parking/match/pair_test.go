package match_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func TestPairsOfReads(t *testing.T) {
	for _, c := range []struct {
		a, b               plate.Plate
		sameCar, lookAlike bool
	}{
		{"ABC123", "ABC123", true, true},
		{"ABC123", "A8C123", true, true},
		{"ABC123", "A8CI23", true, true},
		{"ABC123", "BC123", true, true},
		{"ABC123", "A8C12", true, true},
		{"川A7K352", "A7K352", true, true},
		{"B0", "80", true, true},
		{"ABC123", "A8CIZ3", true, false},
		{"ABC123", "ABC124", true, false},
		{"ABC123", "AB123", true, false},
		{"ABC123", "C123", true, false},
		{"ABC123", "OHIOABC123", true, false},
		{"川A7K352", "渝A7K352", true, false},
		{"CAR1", "CAR12", true, false},
		{"ABC123", "ABC199", false, false},
		{"ABC123", "XYZ789", false, false},
		{"川A7K352", "川A7M952", false, false},
		{"川A7K352", "川A7", false, false},
		{"A1", "A2", false, false},
		{"A", "", false, false},
		{"", "", false, false},
	} {
		if got := match.SameCar(c.a, c.b); got != c.sameCar {
			t.Errorf("SameCar(%q, %q) is %v", c.a, c.b, got)
		}
		if got := match.LookAlike(c.a, c.b); got != c.lookAlike {
			t.Errorf("LookAlike(%q, %q) is %v", c.a, c.b, got)
		}
	}
}

func TestPairRulesAreSymmetricAndLookAlikeIsStricter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyPlate.Draw(t, "a"), anyPlate.Draw(t, "b")
		same, alike := match.SameCar(a, b), match.LookAlike(a, b)
		if same != match.SameCar(b, a) || alike != match.LookAlike(b, a) || alike && !same {
			t.Fatalf("SameCar is %v and LookAlike is %v", same, alike)
		}
	})
}
