// Package uplink is a gate's side of the conversation with its broker and its cloud.
package uplink

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lotfile"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// greetEvery bounds how long a lost message can delay the feeds.
	greetEvery = 5 * time.Second
	tickEvery  = 250 * time.Millisecond
	// inboxSize is ample, since only one batch is ever in flight. The feed repairs what overflows.
	inboxSize = 256
)

// Options wires an uplink.
type Options struct {
	Gate string
	// Link is nil for a gate that stands alone, and Sync is false for one with a broker but no cloud.
	Link link.Link
	Sync bool
	// Neighbours is nil for a gate with no LAN. It is set before Run.
	Neighbours Neighbours

	Journal *journal.Journal
	LotFile *lotfile.Keeper
	Alarms  *alarm.Set
	Log     *slog.Logger
	// Codes, unless it is nil, is given the key for pay codes.
	Codes *paycodes.Desk
	// Space, unless it is nil, gives the room on the disk.
	Space func() disk.Space
	// Landed rings when the feed may have grown. Shown is rung when the status changes.
	Landed, Shown *wake.Bells
	// Heard, unless it is nil, is rung once a have from the cloud has been checked against the feed.
	Heard wake.Bell
}

// Uplink is safe for concurrent use.
type Uplink struct {
	Options
	// run names this start of the gate.
	run string

	contact contact
	peer    *replica.Peer
	// events runs, on the uplink's own goroutine, what the link and the lanes report.
	events chan func(context.Context)
	// requests is what the cloud asks of the lanes. It repeats what overflows.
	requests chan wire.Message

	greeted   time.Time
	published published
	// keyedAt is when the gate started, or last had the key for pay codes or no need of it.
	keyedAt time.Time
}

func New(options Options) *Uplink {
	options.Sync = options.Sync && options.Link != nil
	u := &Uplink{Options: options, events: make(chan func(context.Context), inboxSize), requests: make(chan wire.Message, inboxSize)}
	u.run, u.keyedAt = rand.Text(), time.Now()
	u.contact.begin(time.Now(), options.Sync)
	u.peer = replica.New(feed{u})
	return u
}

// Requests gives the messages that ask something of the lanes. None of them was retained.
func (u *Uplink) Requests() <-chan wire.Message { return u.requests }

// Online reports whether the cloud is answering, if only through a neighbour, or, where there is only a broker, whether that is connected.
func (u *Uplink) Online() bool {
	_, _, offline := u.reach()
	return !offline
}

// OfflineFor says whether the gate has a cloud that it cannot reach, and for how long.
func (u *Uplink) OfflineFor() (time.Duration, bool) {
	if !u.Sync {
		return 0, false
	}
	_, offlineFor, offline := u.reach()
	return offlineFor, offline
}

// HastenUp sends the urgent ones among the facts to the cloud, ahead of the feed.
func (u *Uplink) HastenUp(facts []fact.Fact) {
	var urgent wire.Urgent
	for _, f := range facts {
		if f.Urgent() {
			urgent.Records = append(urgent.Records, f.Record())
		}
	}
	if u.Sync && len(urgent.Records) > 0 {
		u.offer(func(ctx context.Context) {
			u.Send(wire.Message{Urgent: &urgent})
			// A driver is waiting, so find out now whether the cloud is there.
			u.greet(ctx)
		})
	}
}

func (u *Uplink) offer(event func(context.Context)) {
	select {
	case u.events <- event:
	default:
	}
}

// Run works until ctx ends.
func (u *Uplink) Run(ctx context.Context) {
	if u.Link == nil {
		return
	}
	landed, stop := u.Landed.Listen()
	defer stop()
	var linking sync.WaitGroup
	defer linking.Wait()
	linking.Go(func() { u.Link.Run(ctx, u.session(ctx)) })

	tick := time.NewTicker(tickEvery)
	defer tick.Stop()
	for {
		select {
		case event := <-u.events:
			event(ctx)
		case <-landed:
			if u.Sync {
				u.follow(u.peer.Grown(ctx))
			}
		case <-tick.C:
			if time.Since(u.greeted) >= greetEvery {
				u.greet(ctx)
			}
			u.review()
		case <-ctx.Done():
			return
		}
	}
}

func (u *Uplink) session(ctx context.Context) link.Session {
	// These wait for room, since the feed does not repair their loss.
	insist := func(event func(context.Context)) {
		select {
		case u.events <- event:
		case <-ctx.Done():
		}
	}
	topics := []string{wire.Config.Topic(u.Gate)}
	if u.Sync {
		topics = slices.Insert(topics, 0, wire.Down.Topic(u.Gate))
	}
	return link.Session{
		ClientID: "boomgate-gate-" + u.Gate,
		Topics:   topics,
		Will:     func() link.Message { return u.statusMessage(u.Status(), false) },
		Up:       func() { insist(u.linkUp) },
		Down:     func(err error) { insist(func(context.Context) { u.linkDown(err) }) },
		Receive: func(m link.Message) {
			switch _, channel := wire.SplitTopic(m.Topic); {
			case channel == wire.Config:
				insist(func(context.Context) { u.LotFile.Offer(m.Payload); u.review() })
			case channel == wire.Down && !m.Retain: // What a broker has kept is no sign of a living cloud.
				u.offer(func(ctx context.Context) { u.receive(ctx, m.Payload) })
			}
		},
	}
}

func (u *Uplink) linkUp(ctx context.Context) {
	u.Log.Info("connected to the broker")
	u.contact.up()
	u.published = published{}
	u.greet(ctx)
	u.review()
}

func (u *Uplink) linkDown(cause error) {
	if u.contact.down(time.Now(), cause) {
		// Saves what the cloud confirmed, so that the unsent count is right after a restart.
		_ = u.Journal.Write(store.Batch{}) // The journal raises its own alarm.
	}
	u.review()
}

func (u *Uplink) greet(ctx context.Context) {
	u.greeted = time.Now()
	if u.Sync {
		u.follow(u.peer.Greet(ctx))
	}
}

func (u *Uplink) receive(ctx context.Context, payload []byte) {
	m, err := wire.Decode(payload)
	if err != nil {
		u.Log.Warn("ignored a message from the cloud", "error", err)
		return
	}
	wasOnline := u.Direct()
	u.contact.heard()
	if m.Urgent != nil && u.Neighbours != nil {
		u.Neighbours.PassOn(m.Urgent.Records)
	}
	u.LotFile.Clock.Hear(m)
	if m.Key != nil && u.Codes != nil {
		u.Codes.Take(*m.Key)
	}
	if m.Watch != nil || m.Prepare != nil || m.Command != nil || m.Fetch != nil {
		select {
		case u.requests <- m:
		default:
		}
	}
	outcome, err := u.peer.Receive(ctx, m)
	if u.follow(outcome, err); m.Have != nil && err == nil {
		u.Heard.Ring()
	}
	if !wasOnline {
		u.review()
	}
}

func (u *Uplink) follow(outcome replica.Outcome, err error) {
	if err != nil {
		u.Log.Error("cannot sync", "error", err)
		return
	}
	if outcome.Restarted {
		u.Log.Warn("the cloud's position is not in this gate's feed; sending it from the start")
	}
	if c, was := outcome.Confirmed, u.Journal.Store.Tally().Confirmed; c != nil && c.N != was {
		if u.Journal.Store.Confirm(c.N); c.N < was {
			// Once the cloud is refilled, only this shows that its backups lack those facts.
			_ = u.Journal.Write(store.Batch{}) // The journal raises its own alarm, and the next commit saves it.
		}
		u.Shown.Ring()
	}
	for _, m := range outcome.Send {
		u.Send(m)
	}
}

// Send gives the cloud a message, which may be lost. It never blocks.
func (u *Uplink) Send(m wire.Message) {
	u.LotFile.Clock.Stamp(m)
	payload, err := m.Encode()
	if err != nil {
		u.Log.Error("cannot encode a message", "error", err)
		return
	}
	if m.Have != nil {
		u.contact.asked(time.Now())
	}
	u.Link.Send(link.Message{Topic: wire.Up.Topic(u.Gate), Payload: payload})
}
