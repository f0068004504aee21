package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/credentials"
)

const (
	// pollSize bounds one transaction, so that a backlog neither fills memory nor holds up the writer.
	pollSize   = 256
	fetchBytes = 1 << 20
	// sessionTimeout is Kafka's least. It is how long notices wait after a cloud is killed, and a false alarm costs only a rebalance.
	sessionTimeout = 6 * time.Second
	heartbeat      = time.Second
	commitEvery    = 500 * time.Millisecond
	commitWithin   = 5 * time.Second
	// leaveAfter is how long a poll may wait for the ledger before its partitions are left to other replicas. It outlasts
	// the wait behind one that was paused while writing.
	leaveAfter = 7 * time.Second
)

// kafkaSource begins the source of a record that came by Kafka.
const kafkaSource = "kafka "

// Consumer takes notices from a Kafka topic. It stores a whole poll and only
// then commits its offsets, and a repeat changes nothing, so no rebalance or restart loses or doubles one.
type Consumer struct {
	*Intake
	settings config.Kafka
	// member is in the group, and is made anew from membership after each leaving. watcher stays outside.
	member, watcher *kgo.Client
	membership      []kgo.Opt
	leaveAfter      time.Duration
	progress        progress
}

// NewConsumer does not wait for the brokers.
func (in *Intake) NewConsumer(settings config.Kafka) (*Consumer, error) {
	options, err := connection(settings)
	if err != nil {
		return nil, fmt.Errorf("notices.kafka.%w", err)
	}
	c := &Consumer{Intake: in, settings: settings, leaveAfter: leaveAfter}
	c.membership = append(slices.Clip(options),
		kgo.ConsumerGroup(settings.Group), kgo.ConsumeTopics(settings.Topic),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		// Only stored records are marked. A commit that fails is made again, and one is made before partitions are given up.
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(commitEvery), kgo.AutoCommitCallback(in.noteCommit), kgo.BlockRebalanceOnPoll(),
		// A notice whose transaction was aborted was never paid. The markers are kept so that offsets move past them.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(fetchBytes/4),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(heartbeat), kgo.MetadataMinAge(time.Second),
	)
	if c.watcher, err = kgo.NewClient(options...); err != nil {
		return nil, fmt.Errorf("notices.kafka: %w", err)
	}
	if c.member, err = kgo.NewClient(c.membership...); err != nil {
		c.watcher.Close()
		return nil, fmt.Errorf("notices.kafka: %w", err)
	}
	in.kafkaFormat = settings.NoticeFormat
	return c, nil
}

func connection(settings config.Kafka) ([]kgo.Opt, error) {
	tlsSettings, password, err := credentials.Load(settings.Credentials)
	if err != nil {
		return nil, err
	}
	options := []kgo.Opt{kgo.SeedBrokers(settings.Brokers...), kgo.ClientID("boomgate-cloud")}
	if settings.TLS {
		options = append(options, kgo.DialTLSConfig(tlsSettings))
	}
	switch auth := (scram.Auth{User: settings.Username, Pass: password}); settings.SASL {
	case config.SASLPlain:
		options = append(options, kgo.SASL(plain.Auth{User: auth.User, Pass: auth.Pass}.AsMechanism()))
	case config.SASLScramSHA256:
		options = append(options, kgo.SASL(auth.AsSha256Mechanism()))
	case config.SASLScramSHA512:
		options = append(options, kgo.SASL(auth.AsSha512Mechanism()))
	}
	return options, nil
}

// Run consumes until ctx ends. It then commits what it has stored, and leaves the group.
func (c *Consumer) Run(ctx context.Context) {
	for c.consume(ctx); ctx.Err() == nil; c.consume(ctx) {
		c.member, _ = kgo.NewClient(c.membership...) // These options have been accepted before.
	}
}

// consume is one spell in the group. Heartbeats go on while the ledger is out of reach, so a replica that stayed would keep
// its partitions' payments from those that can store them. It returns from such a spell once the ledger is back.
func (c *Consumer) consume(ctx context.Context) {
	leave := sync.OnceFunc(c.leave)
	defer leave()
	for ctx.Err() == nil {
		fetches := c.member.PollRecords(ctx, pollSize)
		c.noteErrors(fetches)
		if records := fetches.Records(); len(records) > 0 {
			c.progress.begin(records)
			stuck := time.AfterFunc(c.leaveAfter, func() {
				c.log.Warn("leaving the Kafka group until the ledger takes notices again")
				leave()
			})
			stored := c.store(ctx, records)
			if stored {
				c.progress.end(fetches)
			}
			if !stuck.Stop() || !stored {
				return
			}
			c.member.MarkCommitRecords(records...)
		}
		c.member.AllowRebalance()
	}
}

// leave does not let brokers that are away hold up the exit.
func (c *Consumer) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), commitWithin)
	defer cancel()
	c.member.AllowRebalance()
	if err := errors.Join(c.member.CommitMarkedOffsets(ctx), c.member.LeaveGroupContext(ctx)); err != nil {
		c.log.Warn("cannot commit offsets and leave the Kafka group; some stored notices may be read again", "error", err)
		go c.member.Close()
		return
	}
	c.member.Close()
}

func (c *Consumer) noteErrors(fetches kgo.Fetches) {
	fetches.EachError(func(_ string, partition int32, err error) {
		if !errors.Is(err, context.Canceled) {
			c.log.Warn("Kafka reports trouble", "partition", partition, "error", err)
			c.progress.fail(err)
		}
	})
}

// store tries for as long as the ledger is away, since moving on would lose the records. It reports whether they are stored.
func (c *Consumer) store(ctx context.Context, records []*kgo.Record) bool {
	var notices []orders.Notice
	var unusable []ledger.Aside
	for _, r := range records {
		if r.Attrs.IsControl() {
			continue
		}
		if notice, fault := Decode(r.Value, c.settings.NoticeFormat); fault == nil {
			notices = append(notices, notice)
		} else {
			source := fmt.Sprintf("%s%s/%d@%d", kafkaSource, r.Topic, r.Partition, r.Offset)
			unusable = append(unusable, ledger.Aside{Kind: ledger.AsideNotice, Source: source, Reason: fault.Error(), Record: r.Value})
		}
	}
	receipts, err := backoff.Retry(ctx,
		func() ([]ledger.Receipt, error) { return c.ledger.SettleAll(ctx, notices, unusable) },
		backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { c.log.Error("cannot store notices from Kafka", "error", err) }))
	if err != nil {
		return false
	}
	for i, receipt := range receipts {
		c.note(notices[i], receipt)
	}
	for _, aside := range unusable {
		c.noteAside(aside)
	}
	return true
}

func (in *Intake) noteCommit(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, answer *kmsg.OffsetCommitResponse, err error) {
	if err == nil {
		for _, topic := range answer.Topics {
			for _, partition := range topic.Partitions {
				err = cmp.Or(err, kerr.ErrorForCode(partition.ErrorCode))
			}
		}
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		in.log.Warn("cannot commit Kafka offsets; the notices are stored, and may be read again", "error", err)
	}
}
