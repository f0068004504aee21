package incident

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// The topic of the incident, and the cloud's default group.
const (
	Topic      = "payments"
	Partitions = 4
	group      = "boomgate"
)

// Kafka is a kfake broker, which speaks Kafka's protocol over TCP on loopback, and a producer for its topic.
type Kafka struct {
	*kfake.Cluster
	client *kgo.Client
}

func NewKafka() (*Kafka, error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(Partitions, Topic))
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(Topic),
		kgo.RecordPartitioner(kgo.RoundRobinPartitioner()), kgo.ProducerLinger(0))
	if err != nil {
		cluster.Close()
		return nil, err
	}
	return &Kafka{cluster, client}, nil
}

func (k *Kafka) Address() string { return k.ListenAddrs()[0] }

// Table is that of a cloud file that reads this topic. More keys may follow it.
func (k *Kafka) Table() string {
	return fmt.Sprintf("[notices.kafka]\nbrokers = [%q]\ntopic = %q\n", k.Address(), Topic)
}

// Produce spreads records over the partitions, and returns once the broker has them.
func (k *Kafka) Produce(ctx context.Context, values ...[]byte) error {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = kgo.SliceRecord(value)
	}
	return k.client.ProduceSync(ctx, records...).FirstErr()
}

// Pay produces a notice for each order.
func (k *Kafka) Pay(ctx context.Context, orders ...rig.Order) error {
	values := make([][]byte, len(orders))
	for i, order := range orders {
		values[i] = order.Paid().JSON()
	}
	return k.Produce(ctx, values...)
}

// Joined fails unless the cloud's group has settled, with so many members.
func (k *Kafka) Joined(ctx context.Context, members int) error {
	groups, err := kadm.NewClient(k.client).DescribeGroups(ctx, group)
	if g := groups[group]; err == nil && (g.State != "Stable" || len(g.Members) != members) {
		err = fmt.Errorf("the group is %q with %d members", g.State, len(g.Members))
	}
	return err
}

// Committed counts the records whose offsets the cloud's group has committed.
func (k *Kafka) Committed(ctx context.Context) (records int, err error) {
	offsets, err := kadm.NewClient(k.client).FetchOffsets(ctx, group)
	offsets.Each(func(o kadm.OffsetResponse) { records += int(max(o.At, 0)) })
	return records, err
}

func (k *Kafka) Close() error {
	k.client.Close()
	k.Cluster.Close()
	return nil
}
