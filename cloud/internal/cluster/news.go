package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/boomgate/boomgate/internal/wake"
)

// Topic is a kind of news. Each piece has a subject, which is named here.
type Topic string

const (
	// FeedGrown has a lot, as have LotFileSet and LotChanged. LotChanged is for live pages, and has none for a help call.
	FeedGrown  Topic = "feed"
	LotFileSet Topic = "file"
	LotChanged Topic = "lot"
	// GatesChanged has no subject.
	GatesChanged Topic = "gates"
	// DeliveryOwed has a destination, and CallsFailing has one with its trouble.
	DeliveryOwed Topic = "owed"
	CallsFailing Topic = "failing"
	// CarWaiting and StayPaid have a stay, and OrderStirred an order.
	CarWaiting   Topic = "waiting"
	StayPaid     Topic = "paid"
	OrderStirred Topic = "order"

	rollChanged Topic = "roll"
	newsMissed  Topic = "missed"
)

const (
	channel = "boomgate"
	// longestNews is within PostgreSQL's 8000 bytes, and mostNews bounds what waits to be sent.
	longestNews = 4000
	mostNews    = 20_000
)

type newsDesk struct {
	ready wake.Bell

	mu      sync.Mutex
	untold  map[string]struct{}
	hearers map[Topic][]func(subject string)
}

// Tell has the other replicas hear of something that is committed. It never blocks, and news can be lost,
// so it may only hasten what a timer or Changed would bring about.
func (c *Cluster) Tell(topic Topic, subject string) {
	if c.Size() < 2 || len(subject) > longestNews {
		return
	}
	d := &c.news
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.untold == nil {
		d.untold = map[string]struct{}{}
	}
	if len(d.untold) < mostNews {
		d.untold[string(topic)+" "+strings.ToValidUTF8(strings.ReplaceAll(subject, "\x00", ""), "")] = struct{}{}
	}
	d.ready.Ring()
}

// Hear has a function called with the other replicas' news. It must not block.
func (c *Cluster) Hear(topic Topic, hearer func(subject string)) {
	d := &c.news
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hearers == nil {
		d.hearers = map[Topic][]func(string){}
	}
	d.hearers[topic] = append(d.hearers[topic], hearer)
}

// send is apart from the ledger's transactions, because PostgreSQL commits those that notify one at a time.
func (d *newsDesk) send(s *seat) error {
	d.mu.Lock()
	untold := d.untold
	d.untold = nil
	d.mu.Unlock()
	return s.use(func(conn *pgx.Conn) error {
		_, err := conn.Exec(s.alive, `SELECT pg_notify($1, news) FROM unnest($2::text[]) news`, channel, slices.Collect(maps.Keys(untold)))
		return err
	})
}

func listen(ctx context.Context, database *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, database)
	if err != nil {
		return nil, err
	}
	// This session never speaks again, and a server may be set to end such ones.
	if _, err := conn.Exec(ctx, `SET idle_session_timeout = 0; LISTEN `+channel); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

func (c *Cluster) hearNews(s *session) error {
	for {
		news, err := s.ear.WaitForNotification(s.alive)
		if err != nil {
			return err
		}
		if news.PID == s.pid {
			continue
		}
		topic, subject, _ := strings.Cut(news.Payload, " ")
		c.news.mu.Lock()
		hearers := c.news.hearers[Topic(topic)]
		c.news.mu.Unlock()
		for _, hear := range hearers {
			hear(subject)
		}
	}
}
