package intake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	lagEvery = 2 * time.Second
	// errorStands is how long a fetch error counts when no records follow it.
	errorStands = 15 * time.Second
)

// Lag is how far the intake is behind its topic.
type Lag struct {
	// Records counts, by partition, those that are not stored yet.
	Records map[int32]int64
	// Oldest is about the age of the oldest of them, or 0.
	Oldest time.Duration
	// Trouble says why the topic cannot be read, if it cannot.
	Trouble error
}

// progress is what the consumer and its watcher have seen.
type progress struct {
	mu sync.Mutex
	// inHand is when the oldest record of the poll in hand was produced. It stays set while more are known to follow.
	inHand time.Time
	// stored is the next offset to store, by partition. It is ahead of the group's where a commit failed.
	stored map[int32]int64
	// stuck is the offset that each lagging partition stands at, and since when.
	stuck    map[int32]standstill
	records  map[int32]int64
	lookErr  error
	fetchErr error
	failedAt time.Time
}

type standstill struct {
	offset int64
	since  time.Time
}

func (p *progress) begin(records []*kgo.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fetchErr, p.inHand = nil, time.Now()
	for _, r := range records {
		if r.Timestamp.Unix() > 0 && r.Timestamp.Before(p.inHand) {
			p.inHand = r.Timestamp
		}
	}
}

func (p *progress) end(fetches kgo.Fetches) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stored == nil {
		p.stored = map[int32]int64{}
	}
	behind := false
	fetches.EachPartition(func(part kgo.FetchTopicPartition) {
		if n := len(part.Records); n > 0 {
			p.stored[part.Partition] = part.Records[n-1].Offset + 1
			behind = behind || p.stored[part.Partition] < part.LastStableOffset
		}
	})
	if !behind {
		p.inHand = time.Time{}
	}
}

func (p *progress) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fetchErr, p.failedAt = err, time.Now()
}

// Watch asks the brokers how far behind the group is until ctx ends. A consumer that is stuck could not say so itself.
func (c *Consumer) Watch(ctx context.Context) {
	admin := kadm.NewClient(c.watcher)
	defer admin.Close()
	tick := time.NewTicker(lagEvery)
	defer tick.Stop()
	for {
		if spans, err := c.look(ctx, admin); ctx.Err() == nil {
			c.progress.looked(spans, err)
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

// span is the offsets that a partition still has for the group.
type span struct{ next, end int64 }

func (c *Consumer) look(ctx context.Context, admin *kadm.Client) (map[int32]span, error) {
	ctx, cancel := context.WithTimeout(ctx, commitWithin)
	defer cancel()
	topic := c.settings.Topic
	ends, err := admin.ListCommittedOffsets(ctx, topic)
	if err == nil {
		err = ends.Error()
	}
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("the broker hung up, as it may when tls, sasl or the password is wrong: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("topic %s: %w", topic, err)
	}
	starts, startErr := admin.ListStartOffsets(ctx, topic)
	committed, groupErr := admin.FetchOffsets(ctx, c.settings.Group)
	if errors.Is(groupErr, kerr.GroupIDNotFound) {
		groupErr = nil
	}
	spans := map[int32]span{}
	for partition, end := range ends[topic] {
		spans[partition] = span{next: max(starts[topic][partition].Offset, committed[topic][partition].At), end: end.Offset}
	}
	return spans, errors.Join(startErr, groupErr)
}

func (p *progress) looked(spans map[int32]span, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lookErr = err; err != nil {
		return
	}
	stuck, records := map[int32]standstill{}, map[int32]int64{}
	for partition, s := range spans {
		next := max(s.next, p.stored[partition])
		if records[partition] = max(s.end-next, 0); records[partition] == 0 {
			continue
		}
		stuck[partition] = standstill{next, time.Now()}
		if before, was := p.stuck[partition]; was && before.offset == next {
			stuck[partition] = before
		}
	}
	if p.stuck, p.records = stuck, records; len(stuck) == 0 {
		p.inHand = time.Time{}
	}
}

func (c *Consumer) Lag() Lag {
	p := &c.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	lag := Lag{Records: maps.Clone(p.records), Trouble: p.lookErr}
	if lag.Trouble == nil && time.Since(p.failedAt) < errorStands {
		lag.Trouble = p.fetchErr
	}
	if !p.inHand.IsZero() {
		lag.Oldest = time.Since(p.inHand)
	}
	for _, s := range p.stuck {
		lag.Oldest = max(lag.Oldest, time.Since(s.since))
	}
	return lag
}
