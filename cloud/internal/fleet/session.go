package fleet

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/replica"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// inboxSize is ample, since only one batch is ever in flight. The feed repairs what overflows.
	inboxSize = 32
	// silentAfter is three of a gate's greetings.
	silentAfter = 16 * time.Second
	// maxAlarms is more than a gate with every device broken raises.
	maxAlarms = 256
)

// session is the conversation with one gate. It has its own goroutine, so no gate's backlog delays another's flag.
type session struct {
	*Fleet
	gate ledger.Gate
	stop context.CancelFunc
	peer *replica.Peer

	inbox   chan wire.Message
	waiting chan uuid.UUID
	// These ask the goroutine for one thing each.
	greet, grown, sendConfig, reviewStatus wake.Bell

	heardAt atomic.Pointer[time.Time]
	status  atomic.Pointer[wire.GateStatus]
	// configSent keeps a file that the gate refuses from being sent again on every status.
	configSent atomic.Bool
	// alarms are those last stored. They are nil before the first status.
	alarms []alarm.Alarm

	callsMu sync.Mutex
	calls   map[uint64]wake.Bell
}

func newSession(f *Fleet, gate ledger.Gate, stop context.CancelFunc) *session {
	return &session{
		Fleet: f, gate: gate, stop: stop, peer: replica.New(f.Ledger.Feed(gate)),
		inbox: make(chan wire.Message, inboxSize), waiting: make(chan uuid.UUID, inboxSize), calls: map[uint64]wake.Bell{},
		greet: wake.NewBell(), grown: wake.NewBell(), sendConfig: wake.NewBell(), reviewStatus: wake.NewBell(),
	}
}

func (s *session) online() bool {
	heard := s.heardAt.Load()
	return heard != nil && time.Since(*heard) < silentAfter
}

// gone frees the slots that calls to this gate hold.
func (s *session) gone() {
	s.heardAt.Store(nil)
	s.configSent.Store(false)
	s.Pool.Drop(s.destination())
}

// receive runs on the link's goroutine, so an answer to a flag never waits behind a batch.
func (s *session) receive(payload []byte) {
	m, err := wire.Decode(payload)
	if err != nil {
		s.Log.Warn("ignored a message", "gate", s.gate.ID, "error", err)
		return
	}
	s.heardAt.Store(new(time.Now()))
	if m.Stored != nil {
		s.answered(m.Stored.Ticket)
		return
	}
	select {
	case s.inbox <- m:
	default:
	}
}

func (s *session) receiveStatus(payload []byte) {
	var status wire.GateStatus
	if len(payload) > wire.MaxMessageSize || json.Unmarshal(payload, &status) != nil {
		return
	}
	s.status.Store(&status)
	if status.Online {
		s.reviewStatus.Ring()
	} else {
		s.gone()
	}
}

func (s *session) run(ctx context.Context) {
	// A query that can be cancelled costs the database driver a goroutine, and these are short.
	work := context.WithoutCancel(ctx)
	for {
		var err error
		select {
		case m := <-s.inbox:
			err = s.follow(s.peer.Receive(work, m))
		case <-s.grown:
			err = s.follow(s.peer.Grown(work))
		case <-s.greet:
			err = s.follow(s.peer.Greet(work))
		case id := <-s.waiting:
			err = s.resendFlags(work, id)
		case <-s.sendConfig:
			err = s.publishConfig(work, 0)
		case <-s.reviewStatus:
			err = s.review(work, *s.status.Load())
		case <-ctx.Done():
			return
		}
		if err != nil {
			s.Log.Error("cannot sync", "gate", s.gate.ID, "error", err)
		}
	}
}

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
	payload, err := m.Encode()
	if err == nil {
		s.Link.Send(link.Message{Topic: wire.Down.Topic(s.gate.ID), Payload: payload})
	}
	return err
}

// publishConfig sends the lot file, if it is later than the version that the gate has.
func (s *session) publishConfig(ctx context.Context, has int64) error {
	lot, err := s.Ledger.Lot(ctx, s.gate.Lot)
	if err == nil && lot.Version > has {
		s.Link.Send(link.Message{Topic: wire.Config.Topic(s.gate.ID), Payload: lot.Text, Retain: true})
	}
	return err
}

func (s *session) review(ctx context.Context, status wire.GateStatus) error {
	// A broker may have lost the retained file.
	if !s.configSent.Swap(true) {
		if err := s.publishConfig(ctx, status.ConfigVersion); err != nil {
			s.configSent.Store(false)
			return err
		}
	}
	alarms := []alarm.Alarm{}
	for _, a := range status.Alarms[:min(len(status.Alarms), maxAlarms)] {
		// A gate that can say so is no longer offline.
		if code := alarm.Code(a.Code); code != alarm.Offline {
			alarms = append(alarms, alarm.Alarm{Code: code, Subject: a.Subject, Severity: alarm.Severity(a.Severity), Text: a.Text})
		}
	}
	if s.alarms != nil && slices.Equal(alarms, s.alarms) {
		return nil
	}
	err := s.Ledger.SetAlarms(ctx, s.gate, alarms)
	if err == nil {
		s.alarms = alarms
	}
	return err
}
