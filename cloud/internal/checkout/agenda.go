package checkout

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

// errand is an order or a refund about which the payment system is asked from time to time.
type errand struct {
	id string
	// stay, if set, is one whose new facts make the errand due.
	stay   uuid.UUID
	every  time.Duration
	urgent bool
	run    func(ctx context.Context, id string) error
}

// agenda remembers when each errand was last run. The errands themselves are in the ledger, so after a restart all are due.
type agenda struct {
	mu             sync.Mutex
	ran, refreshed map[string]time.Time
	byStay         map[uuid.UUID][]string
}

func newAgenda() *agenda {
	return &agenda{ran: map[string]time.Time{}, refreshed: map[string]time.Time{}}
}

// due picks from all the errands that there are: the urgent first, and then those that have waited longest. Ties keep their order.
func (a *agenda) due(all []errand, now time.Time) (due []errand) {
	a.mu.Lock()
	defer a.mu.Unlock()
	ran := make(map[string]time.Time, len(all))
	a.byStay = map[uuid.UUID][]string{}
	for _, e := range all {
		if ran[e.id] = a.ran[e.id]; now.Sub(ran[e.id]) >= e.every {
			due = append(due, e)
		}
		if e.stay != uuid.Nil {
			a.byStay[e.stay] = append(a.byStay[e.stay], e.id)
		}
	}
	a.ran = ran
	maps.DeleteFunc(a.refreshed, func(_ string, at time.Time) bool { return now.Sub(at) >= refreshEvery })
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(due, func(x, y errand) int { return cmp.Or(rank[x.urgent]-rank[y.urgent], ran[x.id].Compare(ran[y.id])) })
	return due
}

func (a *agenda) begin(id string, now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ran[id] = now
}

// hurry makes an errand due.
func (a *agenda) hurry(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.ran, id)
}

// touch makes a stay's errands due.
func (a *agenda) touch(stay uuid.UUID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, id := range a.byStay[stay] {
		delete(a.ran, id)
	}
}

func (a *agenda) mayRefresh(id string, now time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.refreshed[id]) < refreshEvery {
		return false
	}
	a.refreshed[id] = now
	return true
}
