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
	// busy holds the errands in hand, each with a channel that closes at its end.
	busy map[string]chan struct{}
}

func newAgenda() *agenda {
	return &agenda{ran: map[string]time.Time{}, refreshed: map[string]time.Time{}, busy: map[string]chan struct{}{}}
}

// take waits for the turn to work on an order or a refund, so that calls about one never cross.
func (a *agenda) take(ctx context.Context, id string) (release func(), err error) {
	for {
		release, taken := a.try(id)
		if release != nil {
			return release, nil
		}
		select {
		case <-taken:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// try takes the turn, or returns a channel that closes when its holder is done.
func (a *agenda) try(id string) (release func(), taken <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if held := a.busy[id]; held != nil {
		return nil, held
	}
	done := make(chan struct{})
	a.busy[id] = done
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.busy, id)
		close(done)
	}, nil
}

// due picks from all the errands that there are: the urgent first, and then those that have waited longest.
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
	slices.SortFunc(due, func(x, y errand) int { return cmp.Or(rank[x.urgent]-rank[y.urgent], ran[x.id].Compare(ran[y.id])) })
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
