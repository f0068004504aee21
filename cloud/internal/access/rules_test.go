package access_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/cloud/internal/access"
)

func TestATokenMayDoJustWhatBothItAndItsOwnerMay(t *testing.T) {
	lots := []string{"a", "b", "c"}
	actors := rapid.Custom(func(t *rapid.T) access.Actor {
		a := access.Actor{Role: rapid.SampledFrom(access.Roles).Draw(t, "role")}
		if a.AllLots = rapid.Bool().Draw(t, "all"); !a.AllLots {
			a.Lots = rapid.SliceOfN(rapid.SampledFrom(lots), 1, 3).Draw(t, "lots")
		}
		return a
	})
	rapid.Check(t, func(t *rapid.T) {
		token, owner, holds := actors.Draw(t, "token"), actors.Draw(t, "owner"), true
		for _, role := range access.Roles {
			for _, lot := range append(lots, "made-later") {
				if token.CappedBy(owner).May(role, lot) != (token.May(role, lot) && owner.May(role, lot)) {
					t.Fatalf("as %s of %s", role, lot)
				}
				holds = holds && (owner.May(role, lot) || !token.May(role, lot))
			}
		}
		if owner.Holds(token) != holds {
			t.Fatalf("Holds is %v", !holds)
		}
	})
}

func TestAPasswordMatchesInAnySpellingAndNoLongerOneDoes(t *testing.T) {
	t.Parallel()
	tail := strings.Repeat("x", 67)
	hash := got(access.HashPassword("mei", "caf\u00e9"+tail))(t)
	want(t, "matches", []bool{hash.Matches("cafe\u0301" + tail), hash.Matches("caf\u00e9" + tail + "x"), access.PasswordHash(nil).Matches("")}, []bool{true, false, false})
}

func TestGuessesAreLimitedByNameAndByAddressEvenAllAtOnce(t *testing.T) {
	start := time.Now()
	for limit, who := range map[int64]func(int) (name, address string){
		5:  func(int) (string, string) { return "mei", "a" },
		30: func(i int) (string, string) { return fmt.Sprint(i), "a" },
		50: func(i int) (string, string) { return "mei", fmt.Sprint(i) },
	} {
		guesses := access.NewGuesses()
		try := func(i int, after time.Duration, check func() bool) bool {
			name, address := who(i)
			right, _ := guesses.Try(t.Context(), name, address, start.Add(after), check)
			return right
		}
		var checked atomic.Int64
		var all sync.WaitGroup
		for i := range 100 {
			try(i, 0, func() bool { return true })
		}
		for i := range 100 {
			all.Go(func() { try(i, 0, func() bool { checked.Add(1); return false }) })
		}
		all.Wait()
		want(t, "guesses checked", checked.Load(), limit)
		right := func() bool { return true }
		want(t, "after 14 and 15 minutes", []bool{try(0, 14*time.Minute, right), try(0, 15*time.Minute, right)}, []bool{false, true})
	}
}
