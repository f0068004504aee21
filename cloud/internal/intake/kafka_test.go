package intake

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
)

const topicName, groupName = "payments", "boomgate"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(45 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

// topic has four partitions. Its notices are for no order, so the ledger lists each one that it stores.
type topic struct {
	*kfake.Cluster
	t        *testing.T
	client   *kgo.Client
	ledger   *ledger.Ledger
	produced int
}

func newTopic(t *testing.T) *topic {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(4, topicName))
	must(t, err)
	t.Cleanup(cluster.Close)
	k := &topic{Cluster: cluster, t: t, ledger: openLedger(t)}
	t.Cleanup(func() { must(t, k.ledger.Close()) })
	k.client = k.producer()
	return k
}

func openLedger(t *testing.T) *ledger.Ledger {
	l, err := ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir()})
	must(t, err)
	return l
}

func (k *topic) producer(more ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(more, kgo.SeedBrokers(k.ListenAddrs()...), kgo.DefaultProduceTopic(topicName), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))...)
	must(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

func (k *topic) produce(through *kgo.Client, notices int) {
	var records []*kgo.Record
	for range notices {
		k.produced++
		records = append(records, kgo.StringRecord(fmt.Sprintf(`{"id":%d,"order":"O","amount":1,"currency":"CNY"}`, k.produced)))
	}
	must(k.t, through.ProduceSync(k.t.Context(), records...).FirstErr())
}

type member struct {
	*Consumer
	metrics *prometheus.Registry
	stop    func()
}

func (k *topic) join(l *ledger.Ledger) member { return k.joinLeavingAfter(leaveAfter, l) }

func (k *topic) joinLeavingAfter(patience time.Duration, l *ledger.Ledger) member {
	metrics := prometheus.NewRegistry()
	consumer, err := New(l, slog.New(slog.DiscardHandler), metrics).NewConsumer(config.Kafka{
		Brokers: k.ListenAddrs(), Topic: topicName, Group: groupName, NoticeFormat: config.StandardNotice(),
	})
	must(k.t, err)
	consumer.leaveAfter = patience
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { consumer.Run(ctx) })
	running.Go(func() { consumer.Watch(ctx) })
	m := member{consumer, metrics, func() { cancel(); running.Wait() }}
	k.t.Cleanup(m.stop)
	return m
}

func (m member) hasStored() bool {
	families, err := m.metrics.Gather()
	return err == nil && len(families) > 0
}

// lag is -1 until it has been measured.
func (m member) lag() (records int64) {
	partitions := m.Lag().Records
	if len(partitions) == 0 {
		return -1
	}
	for _, n := range partitions {
		records += n
	}
	return records
}

func (k *topic) stored() []ledger.Received {
	all, err := k.ledger.Exceptions(k.t.Context(), ledger.ExceptionOpen, ledger.Page{Limit: 1 << 20})
	must(k.t, err)
	return all
}

func (k *topic) committed() (records int) {
	offsets, err := kadm.NewClient(k.client).FetchOffsets(k.t.Context(), groupName)
	if !errors.Is(err, kerr.GroupIDNotFound) {
		must(k.t, err)
	}
	offsets.Each(func(o kadm.OffsetResponse) { records += int(max(o.At, 0)) })
	return records
}

func (k *topic) wantEachStoredOnce() {
	k.t.Helper()
	await(k.t, "every offset to be committed", func() bool { return k.committed() == k.produced })
	stored, ids := k.stored(), map[string]bool{}
	for _, n := range stored {
		ids[n.ID] = true
	}
	if len(stored) != k.produced || len(ids) != k.produced {
		k.t.Fatalf("%d rows hold %d of %d notices", len(stored), len(ids), k.produced)
	}
}

func TestNothingIsCommittedUntilItIsStored(t *testing.T) {
	k := newTopic(t)
	k.produce(k.client, 20)
	away := openLedger(t)
	must(t, away.Close())
	stuck := k.join(away)
	await(t, "a poll to be in hand for several commit intervals", func() bool {
		stuck.progress.mu.Lock()
		inHand := stuck.progress.inHand
		stuck.progress.mu.Unlock()
		return !inHand.IsZero() && time.Since(inHand) > 3*commitEvery && stuck.lag() == 20
	})
	if oldest := stuck.Lag().Oldest; oldest < 3*commitEvery {
		t.Errorf("the oldest notice is said to be %v old", oldest)
	}
	stuck.stop()
	if n := k.committed(); n != 0 {
		t.Fatalf("%d offsets were committed for notices that were never stored", n)
	}

	working := k.join(k.ledger)
	k.wantEachStoredOnce()
	await(t, "the lag to end", func() bool { return working.lag() == 0 && working.Lag().Oldest == 0 })
}

func TestARebalanceLosesAndDoublesNothing(t *testing.T) {
	k := newTopic(t)
	produceUntil := func(what string, holds func() bool) {
		await(t, what, func() bool { k.produce(k.client, 4); return holds() })
	}
	first := k.join(k.ledger)
	produceUntil("the first member", first.hasStored)
	second := k.join(k.ledger)
	produceUntil("the second member", second.hasStored)
	k.produce(k.client, 2*pollSize)
	first.stop()
	k.produce(k.client, 8)
	k.wantEachStoredOnce()
}

func TestAMemberWhoseLedgerHangsLeavesItsPartitionsToOthersAndComesBack(t *testing.T) {
	k := newTopic(t)
	hanging := openLedger(t)
	t.Cleanup(func() { must(t, hanging.Close()) })
	var hangs atomic.Bool
	hang, mend := context.WithCancel(t.Context())
	defer mend()
	hanging.Watch(func(ledger.Changes) { hangs.Store(true); <-hang.Done() })
	k.produce(k.client, 8)
	k.joinLeavingAfter(300*time.Millisecond, hanging)
	await(t, "the ledger to hang", hangs.Load)

	working := k.join(k.ledger)
	k.wantEachStoredOnce()
	working.stop()
	mend()
	k.produce(k.client, 8)
	await(t, "the first member to go on", func() bool { return k.committed() == k.produced })
}

func TestACommitThatFailsIsMadeAgain(t *testing.T) {
	k := newTopic(t)
	var refused atomic.Bool
	k.ControlKey(int16(kmsg.OffsetCommit), func(r kmsg.Request) (kmsg.Response, error, bool) {
		request := r.(*kmsg.OffsetCommitRequest)
		answer := request.ResponseKind().(*kmsg.OffsetCommitResponse)
		for _, asked := range request.Topics {
			topic := kmsg.OffsetCommitResponseTopic{Topic: asked.Topic, TopicID: asked.TopicID}
			for _, p := range asked.Partitions {
				topic.Partitions = append(topic.Partitions, kmsg.OffsetCommitResponseTopicPartition{Partition: p.Partition, ErrorCode: kerr.UnknownServerError.Code})
			}
			answer.Topics = append(answer.Topics, topic)
		}
		refused.Store(true)
		return answer, nil, true
	})
	k.produce(k.client, 8)
	k.join(k.ledger)
	k.wantEachStoredOnce()
	if !refused.Load() {
		t.Fatal("no commit was refused")
	}
}

func TestAnAbortedTransactionPaysNothingAndLeavesNoLag(t *testing.T) {
	k := newTopic(t)
	producer := k.producer(kgo.TransactionalID("till"))
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		must(t, producer.BeginTransaction())
		k.produce(producer, 1)
		must(t, producer.EndTransaction(t.Context(), end))
	}
	m := k.join(k.ledger)
	await(t, "three records and their markers", func() bool { return k.committed() == 6 && m.lag() == 0 })
	aside, err := k.ledger.LastAside(t.Context())
	if stored := k.stored(); len(stored) != 1 || stored[0].ID != "2" || aside != nil || err != nil {
		t.Fatalf("stored %+v, and set aside %+v, %v", stored, aside, err)
	}
}
