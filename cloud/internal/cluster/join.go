package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"

	"github.com/boomgate/boomgate/internal/wake"
)

const rejoinEvery = 250 * time.Millisecond

// Options says which cluster to join.
type Options struct {
	Database *pgx.ConnConfig
	// Sole is for a cloud with a broker of its own, whose gates no other could hear. It keeps others out.
	Sole bool
	// Secrets is what every replica must have alike. Only 31 bits of a digest are shown to the database.
	Secrets string
	Log     *slog.Logger

	now func() time.Time
}

// Join returns once this replica has a number. It keeps its place, or finds another, until Close.
func Join(ctx context.Context, options Options) (*Cluster, error) {
	if options.now == nil {
		options.now = time.Now
	}
	c := &Cluster{options: options, recall: wake.NewBell(), news: newsDesk{ready: wake.NewBell()}}
	c.roll.Store(&roll{number: 1, leads: options.Sole})
	c.Hear(rollChanged, func(string) { c.recall.Ring() })
	c.Hear(newsMissed, func(string) { c.Changed.Ring() })
	alive, end := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, end)()
	giveUp := options.now().Add(silence + callEvery)
	first, err := backoff.Retry(ctx, func() (*session, error) {
		s, err := c.connect(alive)
		if taken := errors.Is(err, errSole) || errors.Is(err, errFull); taken && options.now().Before(giveUp) {
			// It may be this cloud's own last run, on a computer that has crashed.
			return nil, err
		}
		return s, backoff.Permanent(err)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(rejoinEvery)))
	if err != nil {
		end()
		return nil, err
	}
	var running sync.WaitGroup
	running.Go(func() { c.stay(alive, first) })
	c.close = func() {
		end()
		running.Wait()
	}
	return c, nil
}

// session is a seat, and a connection on which to hear news. They are apart because PostgreSQL does not time out a
// session that it is stuck writing to, as it would be to a replica that is paused.
type session struct {
	*seat
	ear *pgx.Conn
}

func (c *Cluster) connect(ctx context.Context) (_ *session, err error) {
	s := &session{}
	if s.ear, err = listen(ctx, c.options.Database); err != nil {
		return nil, err
	}
	if s.seat, err = takeSeat(ctx, c.options, c.Number()); err == nil {
		if err = c.callRoll(s.seat); err != nil {
			s.leave()
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.ear.Close(ctx))
	}
	return s, nil
}

func (c *Cluster) stay(ctx context.Context, s *session) {
	for {
		err := c.attend(s)
		if ctx.Err() != nil {
			return
		}
		c.options.Log.Warn("lost this replica's session with the database; trying again", "error", err)
		s, err = backoff.Retry(ctx, func() (*session, error) { return c.connect(ctx) },
			backoff.WithBackOff(backoff.NewConstantBackOff(rejoinEvery)), backoff.WithMaxElapsedTime(0))
		if err != nil {
			return
		}
	}
}

// attend returns why a session has ended.
func (c *Cluster) attend(s *session) error {
	var hearing sync.WaitGroup
	hearing.Go(func() { s.end(c.hearNews(s)) })
	tick := time.NewTicker(callEvery)
	defer tick.Stop()
	for s.alive.Err() == nil {
		// A failure of either ends the session.
		select {
		case <-tick.C:
			_ = c.callRoll(s.seat)
		case <-c.recall:
			_ = c.callRoll(s.seat)
		case <-c.news.ready:
			_ = c.news.send(s.seat)
		case <-s.alive.Done():
		}
	}
	last := c.roll.Load()
	c.seat.Store(nil)
	c.roll.Store(&roll{number: last.number, won: last.won, leads: c.options.Sole})
	c.Changed.Ring()
	s.leave()
	hearing.Wait()
	_ = s.ear.Close(s.alive) // It has already failed, or been told to stop.
	return context.Cause(s.alive)
}

func (c *Cluster) callRoll(s *seat) error {
	last, wasLinked := c.roll.Load(), s.linked
	next, err := s.call(c.linked.Load())
	if err != nil {
		return err
	}
	if next.won = last.won; next.leads && !last.leads {
		next.won++
	}
	// The roll comes first, since a turn ends without one.
	c.roll.Store(&next)
	fresh := c.seat.Swap(s) != s
	if ownChanged := fresh || wasLinked != s.linked || next.leads != last.leads; ownChanged || !next.sameAs(last) || time.Now().After(last.until) {
		c.options.Log.Info("replicas", "count", next.size, "number", next.number, "leads", next.leads)
		c.Changed.Ring()
		if ownChanged {
			c.Tell(rollChanged, "")
		}
	}
	if last.size < 2 {
		// It told nothing while it saw no other, and may be back before they have seen it go.
		c.Tell(newsMissed, "")
	}
	if next.secrets > 1 && last.secrets <= 1 {
		c.options.Log.Error("the replicas' admin_token_file or notices.secret_file differ, so each refuses what is meant for another; give all of them the same files")
	}
	return nil
}
