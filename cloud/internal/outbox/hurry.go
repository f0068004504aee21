package outbox

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// maxWaiting is more cars than a fleet has exits.
const maxWaiting = 100_000

// noteWaiting remembers cars at exits, since a driver mostly pays only after being stopped. The caller holds the lock.
func (o *Outbox) noteWaiting(facts []ledger.Landed) {
	for _, f := range facts {
		switch f.Body.(type) {
		case fact.Waiting:
			if time.Since(f.At).Abs() < stay.Freeze {
				o.noteAtExit(f.Stay.String())
				o.Ledger.Cluster.Tell(cluster.CarWaiting, f.Stay.String())
			}
		case fact.Exited, fact.BackedOut:
			delete(o.waiting, f.Stay.String())
			delete(o.toHurry, f.Stay.String())
		}
	}
}

func (o *Outbox) noteAtExit(subject string) {
	if len(o.waiting) < maxWaiting {
		o.waiting[subject], o.toHurry[subject] = time.Now(), struct{}{}
	}
}

// lookAgain has the next turn read every queue, and try once more for the cars that could not be hurried.
func (o *Outbox) lookAgain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		q.more.Store(true)
	}
	for _, subject := range o.unhurried {
		if _, waits := o.waiting[subject]; waits {
			o.toHurry[subject] = struct{}{}
		}
	}
	o.unhurried = nil
}

func (o *Outbox) forgetLongWaits() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for subject, seen := range o.waiting {
		if time.Since(seen) > stay.Freeze {
			delete(o.waiting, subject)
			delete(o.toHurry, subject)
		}
	}
}

func (o *Outbox) isWaiting(subject string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, waits := o.waiting[subject]
	return waits
}

// hurry moves waiting cars' deliveries to the front, wherever they are: in the pool, or still far down in the ledger.
func (o *Outbox) hurry(ctx context.Context, queues map[ledger.Name]*queue) (failed error) {
	o.mu.Lock()
	subjects := o.toHurry
	o.toHurry = map[string]struct{}{}
	o.mu.Unlock()
	for subject := range subjects {
		o.Pool.Hurry(subject)
		owed, err := o.Ledger.OwedAbout(ctx, subject)
		failed = errors.Join(failed, err)
		// Once a queue has refused one, the later ones must not overtake it.
		full := map[*queue]bool{}
		for _, d := range owed {
			if q := queues[d.Destination]; q != nil && !full[q] && !q.given(d) {
				if q.submit(d) {
					q.ahead[d.N] = struct{}{}
				} else {
					full[q] = true
				}
			}
		}
		if err != nil || len(full) > 0 {
			o.unhurried = append(o.unhurried, subject)
		}
	}
	return failed
}
