package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	// askAgainEvery is for a turn that another replica has. To wait within PostgreSQL would hold up the seat's other work.
	askAgainEvery = 20 * time.Millisecond
	// seatWithin keeps a request from failing between two sessions, when the database is there to serve it.
	seatWithin = 4 * rejoinEvery
)

var errNoSeat = errors.New("this replica has lost its session with the database")

// Turn is the sole right, among all replicas, to work on one thing.
type Turn struct {
	// Ctx ends with the one that the turn was taken under, and also if this replica loses its place, and so the turn.
	Ctx     context.Context
	Release func()
}

// Take waits for the turn of that name.
func (c *Cluster) Take(ctx context.Context, name string) (*Turn, error) {
	for seated := time.Now(); ; {
		turn, heldHere, err := c.try(ctx, name)
		if turn != nil || err != nil && time.Since(seated) > seatWithin {
			return turn, err
		} else if err == nil {
			seated = time.Now()
		}
		var again <-chan time.Time
		if heldHere == nil {
			again = time.After(askAgainEvery)
		}
		select {
		case <-heldHere:
		case <-again:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Try is Take that gives nil where it would wait.
func (c *Cluster) Try(ctx context.Context, name string) (*Turn, error) {
	turn, _, err := c.try(ctx, name)
	return turn, err
}

func turnKey(name string) int64 { return int64(xxhash.Sum64String(name) >> 1) }

// try settles the matter within this process first, since a session may take its own advisory lock twice.
func (c *Cluster) try(ctx context.Context, name string) (_ *Turn, heldHere <-chan struct{}, _ error) {
	done := make(chan struct{})
	if held, taken := c.turns.LoadOrStore(name, done); taken {
		return nil, held.(chan struct{}), nil
	}
	release := func() {
		c.turns.Delete(name)
		close(done)
	}
	if !c.Shared() {
		return &Turn{ctx, release}, nil, nil
	}
	s := c.seat.Load()
	if s == nil {
		release()
		return nil, nil, errNoSeat
	}
	key := turnKey(name)
	if taken, err := s.ask(`SELECT pg_try_advisory_lock($1::int8)`, key); !taken {
		release()
		return nil, nil, err
	}
	ctx, cancel := fence(ctx, func() bool { return s.alive.Err() == nil && c.current() != nil })
	stop := context.AfterFunc(s.alive, cancel)
	return &Turn{ctx, func() {
		stop()
		cancel()
		_, _ = s.ask(`SELECT pg_advisory_unlock($1::int8)`, key) // A failure ends the session, and the lock with it.
		release()
	}}, nil, nil
}
