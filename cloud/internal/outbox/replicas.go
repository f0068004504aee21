package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

// takeOver reports whether it could start every queue afresh before ctx ended.
func (o *Outbox) takeOver(ctx context.Context) bool {
	for {
		// Endings from an earlier spell as leader would otherwise be delivered again.
		_, err := o.record(ctx)
		err = errors.Join(err, o.reload(ctx), o.recallWaiting(ctx))
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		o.Log.Error("cannot read the deliveries that are owed", "error", err)
		select {
		case <-time.After(lookEvery):
		case <-ctx.Done():
		}
	}
}

func (o *Outbox) recallWaiting(ctx context.Context) error {
	waiting, err := o.Ledger.Waiting(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, id := range waiting {
		o.noteAtExit(id.String())
	}
	return err
}

// StepDown drops every call, for the next leader to make. Feed must have returned.
func (o *Outbox) StepDown() {
	for name := range o.allQueues() {
		o.shut(name)
	}
}

// failure is the leader's word on a destination whose calls are failing, so that every replica shows the same.
type failure struct {
	Name    ledger.Name
	For     time.Duration
	Error   string
	heardAt time.Time
}

// keepUp is the leader's exchange with the other replicas.
func (o *Outbox) keepUp(ctx context.Context) error {
	if !o.Ledger.Cluster.Shared() {
		return nil
	}
	for name, q := range o.allQueues() {
		if t := q.trouble.Load(); t != nil {
			news, _ := json.Marshal(failure{Name: name, For: time.Since(t.since), Error: fmt.Sprintf("%.500s", t.last)}) // It has only text and a number.
			o.Ledger.Cluster.Tell(cluster.CallsFailing, string(news))
		}
	}
	return o.reload(ctx)
}

// tellLeader is for a delivery that this replica has come to owe. The caller holds the lock.
func (o *Outbox) tellLeader(d ledger.Delivery) {
	if !o.Ledger.Cluster.Follows() {
		return
	}
	o.Ledger.Cluster.Tell(cluster.DeliveryOwed, string(d.Destination))
	if _, waits := o.waiting[d.Subject]; waits {
		o.Ledger.Cluster.Tell(cluster.CarWaiting, d.Subject)
	}
}

func (o *Outbox) hearOthers() {
	hear := func(topic cluster.Topic, note func(subject string)) {
		o.Ledger.Cluster.Hear(topic, func(subject string) {
			o.mu.Lock()
			defer o.mu.Unlock()
			note(subject)
			o.feed.Ring()
		})
	}
	hear(cluster.CarWaiting, o.noteAtExit)
	hear(cluster.DeliveryOwed, func(name string) {
		if q := o.queues[ledger.Name(name)]; q != nil {
			q.more.Store(true)
		}
	})
	hear(cluster.CallsFailing, func(news string) {
		if told := (failure{heardAt: time.Now()}); json.Unmarshal([]byte(news), &told) == nil {
			o.failing[told.Name] = told
		}
	})
}
