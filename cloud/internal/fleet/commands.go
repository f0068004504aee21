package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/sync/wire"
)

const repeatCommandEvery = time.Second

// reportable are the outcomes that a gate's word is taken for.
var reportable = []wire.Outcome{wire.Opened, wire.Acknowledged, wire.Failed, wire.Stale, wire.Expired, wire.Refused, wire.Unknown}

// Command stores a command, has its gate carry it out, and returns it with its outcome. Turn is the one that
// its author saw, or nil. A repeat of an id is never sent, and gets the outcome of the first.
func (f *Fleet) Command(ctx context.Context, c ledger.RemoteCommand, turn *uint64) (ledger.RemoteCommand, error) {
	s, err := f.sessionOf(ledger.Gate{ID: c.Gate, Lot: c.Lot})
	if err != nil {
		return c, err
	}
	// An author who hangs up must not leave the outcome unrecorded.
	ctx = context.WithoutCancel(ctx)
	_, err, _ = s.commanding.Do(c.ID.String()+"/"+c.Lane+"/"+string(c.Action), func() (any, error) {
		began := time.Now()
		if added, err := f.Ledger.AddCommand(ctx, c); !added || err != nil {
			return nil, err
		}
		return nil, s.settle(ctx, s.carryOut(c, turn, began))
	})
	if err != nil {
		return c, err
	}
	return f.Ledger.Command(ctx, c.Lot, c.ID)
}

// carryOut asks for a nonce first. Until the command itself has been sent, it is certain that nothing moved.
func (s *session) carryOut(c ledger.RemoteCommand, turn *uint64, began time.Time) wire.Done {
	if !s.online() {
		return wire.Done{Command: c.ID, Outcome: ledger.Offline}
	}
	answers, stop := s.questions.expect(c.ID)
	defer stop()
	expires := began.Add(ledger.CommandLife)
	alive, cancel := context.WithDeadline(s.alive, expires)
	defer cancel()
	m, err := s.ask(alive, wire.Message{Prepare: &wire.Prepare{Command: c.ID, Lane: c.Lane}}, repeatCommandEvery, answers,
		func(m wire.Message) bool { return m.Ready != nil || m.Done != nil })
	left := time.Until(expires)
	switch {
	case m.Done != nil:
		return *m.Done
	case err != nil, left <= 0:
		return wire.Done{Command: c.ID, Outcome: wire.Expired}
	}

	// The nonce was made before now, so the time left, counted from then, ends before the command expires.
	command := wire.Command{ID: c.ID, Nonce: m.Ready.Nonce, WithinMS: left.Milliseconds(), Action: c.Action, Author: c.Author, Reason: c.Reason, Turn: turn}
	awaited, cancel := context.WithDeadline(s.alive, began.Add(ledger.CommandWait))
	defer cancel()
	if m, err = s.ask(awaited, wire.Message{Command: &command}, repeatCommandEvery, answers, func(m wire.Message) bool { return m.Done != nil }); err != nil {
		return wire.Done{Command: c.ID, Outcome: wire.Unknown}
	}
	return *m.Done
}

// receiveDone leaves an answer that nobody waits for any more to the session's goroutine.
func (s *session) receiveDone(m wire.Message) {
	if !slices.Contains(reportable, m.Done.Outcome) {
		m.Done.Outcome = wire.Unknown
	}
	if !s.questions.answer(m.Done.Command, m) {
		select {
		case s.late <- *m.Done:
		default:
		}
	}
}

func (s *session) settle(ctx context.Context, done wire.Done) error {
	defer s.announce(s.gate.Lot)
	return s.Ledger.SettleCommand(ctx, s.gate, done)
}
