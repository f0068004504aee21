package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/sync/wire"
)

// ErrUnreachable is a gate that is offline, or does not answer as it should.
var ErrUnreachable = errors.New("the gate cannot be reached")

type missing string

func (m missing) Error() string { return string(m) }
func (missing) Unwrap() error   { return ledger.ErrNotFound }

// sessionOf refuses a gate of another lot as it does one that does not exist.
func (f *Fleet) sessionOf(gate ledger.Gate) (*session, error) {
	if s := f.session(gate.ID); s != nil && s.gate == gate {
		return s, nil
	}
	return nil, missing(fmt.Sprintf("lot %q has no gate %.70q", gate.Lot, gate.ID))
}

// questions are those that one gate has yet to answer, so no gate can answer another's.
type questions struct {
	mu   sync.Mutex
	open map[uuid.UUID]chan wire.Message
}

// expect collects the answers that name an id, until stop is called.
func (q *questions) expect(id uuid.UUID) (answers <-chan wire.Message, stop func()) {
	// There is room for the answers to every repeat of a question.
	inbox := make(chan wire.Message, inboxSize)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == nil {
		q.open = map[uuid.UUID]chan wire.Message{}
	}
	q.open[id] = inbox
	return inbox, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.open, id)
	}
}

func (q *questions) any() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.open) > 0
}

// answer never blocks, and reports whether anyone was waiting.
func (q *questions) answer(id uuid.UUID, m wire.Message) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case q.open[id] <- m:
		return true
	default:
		return false
	}
}

// ask repeats a question, since the link may lose any message, until it has an answer that will do or ctx ends.
func (s *session) ask(ctx context.Context, question wire.Message, every time.Duration, answers <-chan wire.Message, willDo func(wire.Message) bool) (wire.Message, error) {
	again := time.NewTicker(every)
	defer again.Stop()
	for err := s.send(question); err == nil; {
		select {
		case m := <-answers:
			if willDo(m) {
				return m, nil
			}
		case <-again.C:
			err = s.send(question)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return wire.Message{}, fmt.Errorf("%w: %q does not answer", ErrUnreachable, s.gate.ID)
}
