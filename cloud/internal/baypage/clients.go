package baypage

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

// sharesOfASite is how many clients one IPv6 /48 can pass for.
const sharesOfASite = 4

// holder names the client whose holds an address counts towards. One home may have an IPv6 /56, and anyone can get a /48.
// But a carrier puts many phones in a /48, so its /56s are dealt among a few clients, and not taken for one.
func holder(address netip.Addr) string {
	if !address.Is6() {
		return address.String()
	}
	bytes := address.As16()
	return fmt.Sprintf("%x/%d", bytes[:6], sha256.Sum256(bytes[:7])[0]%sharesOfASite)
}

const (
	// A client may hold one bay mostRepeats times within the length of restAfter holds. So it is others' for most of the time.
	mostRepeats, restAfter = 3, 12
	// maxTallied bounds each of a tally's two generations.
	maxTallied = 50_000
)

// tally keeps a client from taking a bay again each time that its hold lapses, and from taking all of those that cost nothing.
// Like the limit on requests, it is one process's, and no sale depends on it.
type tally struct {
	mu sync.Mutex
	// These hold the times at which each count runs out.
	recent, older map[tallyKey][]time.Time
}

// tallyKey has no bay for the count of those that cost nothing.
type tallyKey struct {
	slot        uuid.UUID
	client, bay string
}

func newTally() *tally { return &tally{recent: map[tallyKey][]time.Time{}} }

// mustRest refuses a client a bay, or any more that cost nothing, for a while.
type mustRest struct {
	bay   string
	until time.Time
}

func (r *mustRest) Error() string {
	if r.bay == "" {
		return "this address has booked the most bays that it may without paying"
	}
	return "this address has held bay " + r.bay + " too often without paying"
}

// shownUntil is rounded up, since pages cut seconds off.
func (r *mustRest) shownUntil() time.Time { return r.until.Add(time.Minute - 1).Truncate(time.Minute) }

// count counts all of a booking's bays, or refuses with a *mustRest. The caller uncounts one that is not made after all.
func (t *tally) count(client string, b bays.Booking, limits bays.Limits, now time.Time) (uncount func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	until := now.Add(restAfter * limits.Hold)
	var counted []tallyKey
	for _, bay := range b.Bays {
		key, most := tallyKey{b.Slot, client, bay.Bay}, mostRepeats
		if b.Amount == 0 {
			key.bay, most = "", limits.PerClient
		}
		standing := slices.DeleteFunc(t.remove(key), func(end time.Time) bool { return !now.Before(end) })
		if len(standing) >= most {
			t.put(key, standing)
			t.uncount(counted)
			return nil, &mustRest{key.bay, standing[0]}
		}
		t.put(key, append(standing, until))
		counted = append(counted, key)
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.uncount(counted)
	}, nil
}

func (t *tally) uncount(keys []tallyKey) {
	for _, key := range keys {
		if ends := t.remove(key); len(ends) > 1 {
			t.put(key, ends[:len(ends)-1])
		}
	}
}

func (t *tally) remove(key tallyKey) []time.Time {
	ends, found := t.recent[key]
	if !found {
		ends = t.older[key]
	}
	delete(t.recent, key)
	delete(t.older, key)
	return ends
}

func (t *tally) put(key tallyKey, ends []time.Time) {
	if len(t.recent) >= maxTallied {
		t.recent, t.older = map[tallyKey][]time.Time{}, t.recent
	}
	t.recent[key] = ends
}
