package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// maxLife is the longest that a nonce is good for, whatever its command says.
	maxLife = 10 * time.Second
	// remember is how long a nonce's outcome can be asked for again.
	remember  = 10 * time.Minute
	maxNonces = 1024
)

// nonce lets one command be obeyed once. It lives only in memory and is timed by the
// monotonic clock, so neither a restart nor a wrong wall clock can make an old command good.
type nonce struct {
	text, lane string
	turn       uint64
	made       time.Time
	used       bool
	done       atomic.Pointer[wire.Done]
}

func (r *Remote) prepare(p wire.Prepare) wire.Message {
	maps.DeleteFunc(r.nonces, func(_ uuid.UUID, t *nonce) bool { return time.Since(t.made) > remember })
	t := r.nonces[p.Command]
	if t == nil {
		lanes := r.lanes.Lanes()
		i := slices.IndexFunc(lanes, func(s lane.State) bool { return s.ID == p.Lane })
		switch {
		case i < 0:
			return refusal(p.Command, control.ErrNoLane.Error())
		case len(r.nonces) >= maxNonces:
			return refusal(p.Command, fmt.Sprintf("this gate has had %d commands in %v", maxNonces, remember))
		}
		t = &nonce{text: rand.Text(), lane: p.Lane, turn: lanes[i].Turn, made: time.Now()}
		r.nonces[p.Command] = t
	}
	return wire.Message{Ready: &wire.Ready{Command: p.Command, Nonce: t.text}}
}

func refusal(command uuid.UUID, why string) wire.Message {
	return wire.Message{Done: &wire.Done{Command: command, Outcome: wire.Refused, Detail: why}}
}

func (r *Remote) obey(ctx context.Context, c wire.Command) {
	switch t := r.nonces[c.ID]; {
	case t == nil || t.text != c.Nonce:
		r.send(wire.Message{Done: &wire.Done{Command: c.ID, Outcome: wire.Unknown, Detail: "the gate does not know the command's nonce, and may have restarted"}})
	case !t.used:
		t.used = true
		r.working.Go(func() {
			done := wire.Done{Command: c.ID}
			done.Outcome, done.Detail = r.carryOut(ctx, c, t)
			r.lanes.Log.Info("remote command", "id", c.ID, "lane", t.lane, "action", c.Action, "outcome", done.Outcome)
			t.done.Store(&done)
			r.send(wire.Message{Done: &done})
		})
	case t.done.Load() != nil:
		r.send(wire.Message{Done: t.done.Load()})
	}
}

func (r *Remote) carryOut(ctx context.Context, c wire.Command, t *nonce) (outcome wire.Outcome, detail string) {
	// The deadline also holds while the command waits for a busy lane.
	ctx, cancel := context.WithDeadline(ctx, t.made.Add(upTo(c.WithinMS, maxLife)))
	defer cancel()
	turn := t.turn
	if c.Turn != nil {
		turn = *c.Turn - r.firstTurn
	}
	var err error
	switch {
	case ctx.Err() != nil:
		return wire.Expired, ""
	case c.Author == "":
		return wire.Refused, "the command names no author"
	case c.Action == wire.Open:
		outcome, err = wire.Opened, r.lanes.Open(ctx, t.lane, lane.Open{Reason: c.Reason, Turn: &turn, By: c.Author, Command: c.ID})
	case c.Action == wire.Acknowledge:
		outcome, err = wire.Acknowledged, r.lanes.Command(ctx, t.lane, lane.Acknowledge{By: c.Author})
	default:
		return wire.Refused, fmt.Sprintf("this gate knows no action %.70q", c.Action)
	}
	switch {
	case err == nil:
		return outcome, ""
	case err == ctx.Err(): //nolint:errorlint // A board's timeout wraps the same error, and its arm may have moved.
		return wire.Expired, ""
	case errors.Is(err, control.ErrStale):
		return wire.Stale, ""
	case errors.Is(err, control.ErrNoReason):
		return wire.Refused, err.Error()
	}
	return wire.Failed, err.Error()
}
