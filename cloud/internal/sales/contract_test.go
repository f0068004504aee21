package sales_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/ids"
)

// keeper is a bays.Holds under test, with a shop to make its bookings.
type keeper struct {
	bays.Holds
	shop *shop
}

// claim makes a hold for a client who may have three bays.
func (k keeper) claim(client string, names ...string) bays.Hold {
	s := k.shop
	b := got(s.slot.Book(ids.New(), picks(names...), bays.LimitsOf(s.lot.Bays), s.now()))(s.t)
	return bays.Hold{Booking: b, Client: client, Most: 3, Revision: s.slot.Revision}
}

func (k keeper) try(client string, names ...string) error {
	return k.Take(k.shop.t.Context(), k.claim(client, names...))
}

func (k keeper) take(client string, names ...string) bays.Hold {
	k.shop.t.Helper()
	hold := k.claim(client, names...)
	must(k.shop.t, k.Take(k.shop.t.Context(), hold))
	return hold
}

func (k keeper) wantHeld(names ...string) {
	t := k.shop.t
	t.Helper()
	want(t, "the bays held", slices.Sorted(slices.Values(got(k.Held(t.Context(), k.shop.slot.ID))(t))), names)
}

// contract is what every bays.Holds must do.
var contract = map[string]func(*testing.T, keeper){
	"takes all or nothing": func(t *testing.T, k keeper) {
		k.wantHeld()
		k.take("", "A2", "A3")
		refusal, _ := errors.AsType[*bays.Refusal](k.try("", "A1", "A3", "A2", "A4"))
		want(t, "the refusal", refusal, &bays.Refusal{Reason: bays.Taken, Bays: []string{"A3", "A2"}, Text: "somebody else has taken A3, A2"})
		k.wantHeld("A2", "A3")
	},
	"takes a hold again": func(t *testing.T, k keeper) {
		hold := k.take("ann", "A1", "A2", "A3")
		must(t, k.Take(t.Context(), hold))
		k.wantHeld("A1", "A2", "A3")
	},
	"frees each hold at its own time": func(t *testing.T, k keeper) {
		k.take("", "A1")
		k.shop.pass(holdFor - time.Millisecond)
		k.take("", "A2")
		wantRefusal(t, k.try("", "A1"), bays.Taken)
		k.shop.pass(time.Millisecond)
		k.wantHeld("A2")
		k.take("", "A1")
	},
	"releases only a booking's own bays": func(t *testing.T, k keeper) {
		lapsed := k.take("", "A1", "A2")
		k.shop.pass(holdFor)
		later := k.take("", "A2", "A3")
		must(t, k.Release(t.Context(), lapsed.Booking))
		must(t, k.Release(t.Context(), k.claim("", "A3").Booking))
		k.wantHeld("A2", "A3")
		for range 2 {
			must(t, k.Release(t.Context(), later.Booking))
		}
		k.wantHeld()
		k.take("", "A2", "A3")
	},
	"limits a client's bays": func(t *testing.T, k keeper) {
		first := k.take("ann", "A1", "A2")
		wantRefusal(t, k.try("ann", "A3", "A4"), bays.TooManyHolds)
		k.take("ann", "A3")
		k.take("bob", "B1", "B2", "B3")
		wantRefusal(t, k.try("ann", "A4"), bays.TooManyHolds)
		must(t, k.Release(t.Context(), first.Booking))
		k.take("", "A1")
		k.take("ann", "A2", "A4")
		k.shop.pass(holdFor)
		k.take("ann", "B1", "B2", "B3")
		k.take("", "A1", "A2", "A3", "A4")
	},
	"keeps slots apart": func(t *testing.T, k keeper) {
		k.take("ann", "A1", "A2", "A3")
		later := match
		later.Start, later.End = match.End, match.End.Add(time.Hour)
		k.shop.slot = got(k.shop.Schedule(t.Context(), "arena", "east", later))(t)
		k.wantHeld()
		k.take("ann", "A1", "A2", "A3")
	},
	"lets one of a crowd win": func(t *testing.T, k keeper) {
		var crowd sync.WaitGroup
		holds, outcomes := make([]bays.Hold, 40), make([]error, 40)
		for i := range holds {
			// Any two of these pairs share a bay.
			holds[i] = k.claim("", [][]string{{"A1", "A2"}, {"A2", "A3"}, {"A3", "A1"}}[i%3]...)
		}
		for i, hold := range holds {
			crowd.Go(func() { outcomes[i] = k.Take(t.Context(), hold) })
		}
		crowd.Wait()
		winner := slices.Index(outcomes, nil)
		if winner < 0 {
			t.Fatalf("nobody won: %v", outcomes)
		}
		for _, outcome := range slices.Delete(outcomes, winner, winner+1) {
			wantRefusal(t, outcome, bays.Taken)
		}
		k.wantHeld(slices.Sorted(slices.Values(holds[winner].Names()))...)
	},
}

func TestHoldsKeepTheContract(t *testing.T) {
	t.Parallel()
	for name, test := range contract {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, s *shop) { test(t, keeper{s.Holds(), s}) })
		})
	}
}
