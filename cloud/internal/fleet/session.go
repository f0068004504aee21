package fleet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/singleflight"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// inboxSize is ample, since only one batch is ever in flight. The feed repairs what overflows.
const inboxSize = 32

// session is the conversation with one gate. It has its own goroutine, so no gate's backlog delays another's flag.
type session struct {
	*Fleet
	gate ledger.Gate
	stop context.CancelFunc
	feed *ledger.LiveFeed
	peer *replica.Peer

	inbox   chan wire.Message
	waiting chan uuid.UUID
	late    chan wire.Done
	// These ask the goroutine for one thing each.
	greet, grown, grownElsewhere, sendConfig, reviewStatus, saveStatus wake.Bell

	// present holds from each word of the gate's until it goes, or silence fires.
	present atomic.Bool
	silence *time.Timer
	heardAt atomic.Pointer[time.Time]
	status  atomic.Pointer[report]
	// configSent keeps a file that the gate refuses from being sent again on every status.
	configSent atomic.Bool
	// alarms are those last stored. They are nil before the first status.
	alarms []alarm.Alarm

	callsMu sync.Mutex
	calls   map[uint64]wake.Bell

	questions  questions
	commanding singleflight.Group
	watch      laneWatch
	gallery    gallery
	runs       runs
}

func newSession(f *Fleet, gate ledger.Gate, stop context.CancelFunc) *session {
	feed := f.Ledger.LiveFeed(gate)
	s := &session{
		Fleet: f, gate: gate, stop: stop, feed: feed, peer: replica.New(feed),
		inbox: make(chan wire.Message, inboxSize), waiting: make(chan uuid.UUID, inboxSize), calls: map[uint64]wake.Bell{},
		greet: wake.NewBell(), grown: wake.NewBell(), sendConfig: wake.NewBell(), reviewStatus: wake.NewBell(), saveStatus: wake.NewBell(),
		grownElsewhere: wake.NewBell(), late: make(chan wire.Done, inboxSize), gallery: gallery{pictures: map[wire.Picture]*transfer{}},
	}
	s.heardAt.Store(&time.Time{})
	s.silence = time.AfterFunc(silentAfter, s.fellSilent)
	return s
}

// receive runs on the link's goroutine, so an answer to a flag never waits behind a batch.
func (s *session) receive(payload []byte) {
	owned := s.owned()
	if !owned && !s.awaitsAnswer() {
		s.heard()
		return
	}
	m, err := wire.Decode(payload)
	if err != nil {
		s.Log.Warn("ignored a message", "gate", s.gate.ID, "error", err)
		return
	}
	s.heard()
	switch {
	case m.Stored != nil:
		s.answered(m.Stored.Serial)
	case m.Live != nil:
		s.watch.hear(m.Live.Lanes)
		s.changed()
	case m.Ready != nil:
		s.questions.answer(m.Ready.Command, m)
	case m.Chunk != nil:
		s.questions.answer(m.Chunk.Request, m)
	case m.Done != nil:
		s.receiveDone(m)
	case owned:
		select {
		case s.inbox <- m:
		default:
		}
	}
}

func (s *session) run(ctx context.Context) {
	// A query that can be cancelled costs the database driver a goroutine, and these are short.
	work := context.WithoutCancel(ctx)
	for {
		task := s.next(ctx)
		if task == nil {
			break
		}
		// The lot may have moved while the task waited.
		if s.owned() {
			if err := task(work); err != nil {
				s.Log.Error("cannot sync", "gate", s.gate.ID, "error", err)
			}
		}
	}
	if s.silence.Stop(); s.owned() {
		_ = s.save(work) // It fails for a gate that was shut out, and otherwise leaves an earlier report.
	}
}

// next waits for something to do, and gives nil once ctx has ended.
func (s *session) next(ctx context.Context) func(context.Context) error {
	select {
	case m := <-s.inbox:
		if m.AskKey != nil {
			return func(ctx context.Context) error { return s.sendKey(ctx, *m.AskKey) }
		}
		if m.Have != nil && m.Have.Ask {
			// A greeting repairs any loss, so it is answered from the ledger itself.
			s.feed.Forget()
		}
		return func(ctx context.Context) error { return s.follow(s.peer.Receive(ctx, m)) }
	case <-s.grown:
		return s.sendGrowth
	case <-s.grownElsewhere:
		s.feed.Forget()
		return s.sendGrowth
	case <-s.greet:
		s.feed.Forget()
		return func(ctx context.Context) error { return s.follow(s.peer.Greet(ctx)) }
	case id := <-s.waiting:
		return func(ctx context.Context) error { return s.resendFlags(ctx, id) }
	case <-s.sendConfig:
		return func(ctx context.Context) error { return s.publishConfig(ctx, 0) }
	case <-s.reviewStatus:
		return s.review
	case <-s.saveStatus:
		return s.save
	case done := <-s.late:
		return func(ctx context.Context) error { return s.settle(ctx, done) }
	case <-ctx.Done():
		return nil
	}
}

func (s *session) sendGrowth(ctx context.Context) error { return s.follow(s.peer.Grown(ctx)) }

func (s *session) follow(outcome replica.Outcome, err error) error {
	if outcome.Restarted {
		s.Log.Warn("a gate's position is not in its lot's feed; sending it from the start", "gate", s.gate.ID)
	}
	for i := 0; err == nil && i < len(outcome.Send); i++ {
		err = s.send(outcome.Send[i])
	}
	return err
}

func (s *session) send(m wire.Message) error {
	if m.Have != nil && m.Have.Pong != 0 {
		m.Have.Clock = &wire.Clock{Time: time.Now().UTC(), Rank: wire.ClockOfCloud}
	}
	payload, err := m.Encode()
	if err == nil {
		s.Link.Send(link.Message{Topic: wire.Down.Topic(s.gate.ID), Payload: payload})
	}
	return err
}
