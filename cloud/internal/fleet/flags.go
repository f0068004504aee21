package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// answerWithin is how long a gate may hold a slot, and queueFor how long a flag may wait for one.
	answerWithin = 3 * time.Second
	queueFor     = 10 * time.Second
	// flagBacklog holds the flags of several full transactions.
	flagBacklog = 8192
)

// spread tells a lot's gates of what was committed: paid flags, validations and imminent bookings at once, and everything through the feed.
func (f *Fleet) spread(changes ledger.Changes) {
	now := time.Now()
	for _, landed := range changes.Facts {
		if ledger.CommandOf(landed.Fact) != uuid.Nil {
			f.announce(landed.Feed)
		}
		if !f.cluster.Owns(landed.Feed) {
			f.cluster.Tell(cluster.FeedGrown, landed.Feed)
		}
		isFlag := opensArm(landed.Fact, now)
		isWaiting := landed.Body.Kind() == fact.KindWaiting && now.Sub(landed.At).Abs() < stay.Freeze
		for _, s := range f.sessionsOf(landed.Feed) {
			switch from := s.gate.ID == landed.From; {
			case isFlag && !from:
				select {
				case f.flags <- flag{to: s, paid: landed}:
				default:
				}
			case isWaiting && from:
				f.Pool.Hurry(landed.Stay.String())
				select {
				case s.waiting <- landed.Stay:
				default:
				}
			}
			s.feed.Note(landed)
			s.grown.Ring()
		}
	}
}

// opensArm reports whether a car may be waiting for a fact. One that a gate hands back after a restore is mostly too old.
func opensArm(f fact.Fact, now time.Time) bool {
	switch body := f.Body.(type) {
	case fact.Paid:
		return now.Before(body.LeaveBy)
	case fact.Validated, fact.Booked:
		return f.Urgent() && now.Sub(f.At).Abs() < stay.Freeze
	}
	return false
}

// resendFlags answers a gate that says a car is waiting. Its flag may have been lost, or be far down the feed.
func (s *session) resendFlags(ctx context.Context, id uuid.UUID) error {
	facts, err := s.Ledger.Facts(ctx, id)
	if !slices.ContainsFunc(facts, func(f fact.Fact) bool { return f.Urgent() && f.Body.Kind() != fact.KindWaiting }) {
		return err
	}
	return s.send(wire.Message{Urgent: &wire.Urgent{Records: recordsOf(facts)}})
}

// recordsOf gives what goes with a paid flag: its whole stay, since a gate that is behind may lack even
// the entry. What says only that the car waited or asked is left to the feed, as there can be any amount of it.
func recordsOf(facts []fact.Fact) (records []wire.Record) {
	for _, f := range facts {
		if kind := f.Body.Kind(); kind != fact.KindWaiting && kind != fact.KindOpened {
			records = append(records, f.Record())
		}
	}
	return records
}

func (s *session) destination() string { return "gate/" + s.gate.ID }

// flag is a paid flag, a validation or a booking on its way to one gate.
type flag struct {
	to   *session
	paid ledger.Landed
}

// submitFlags has its own goroutine, since a pool's baseline policies make the submitter wait.
func (f *Fleet) submitFlags(ctx context.Context) {
	for {
		select {
		case next := <-f.flags:
			next.submit()
		case <-ctx.Done():
			return
		}
	}
}

// submit has the flag tried once, and not at all at a gate that is offline, because the feed repairs every miss.
func (f flag) submit() {
	s, paid := f.to, f.paid
	if !s.online() {
		return
	}
	key, facts := paid.Stay, paid.History
	if paid.Stay == uuid.Nil {
		key, facts = paid.ID, []fact.Fact{paid.Fact}
	}
	err := s.Pool.Submit(notify.Delivery{
		Destination: s.destination(), Key: key.String(),
		MaxAttempts: 1, MaxActive: answerWithin, Deadline: time.Now().Add(queueFor),
		Call: func(ctx context.Context) error { return s.call(ctx, recordsOf(facts)) },
		Done: func(result notify.Result) {
			if result.Outcome == notify.Delivered && paid.Body.Kind() == fact.KindPaid {
				s.flagSeconds.Observe(time.Since(f.paid.At).Seconds())
			}
		},
	})
	if err != nil {
		s.Log.Debug("a paid flag is left to the feed", "gate", s.gate.ID, "error", err)
	}
}

// call returns once the gate says that it has committed the records.
func (s *session) call(ctx context.Context, records []wire.Record) error {
	serial, answer := s.serials.Add(1), wake.NewBell()
	s.callsMu.Lock()
	s.calls[serial] = answer
	s.callsMu.Unlock()
	defer func() {
		s.callsMu.Lock()
		defer s.callsMu.Unlock()
		delete(s.calls, serial)
	}()
	if err := s.send(wire.Message{Urgent: &wire.Urgent{Serial: serial, Records: records}}); err != nil {
		return err
	}
	select {
	case <-answer:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *session) answered(serial uint64) {
	s.callsMu.Lock()
	defer s.callsMu.Unlock()
	if answer := s.calls[serial]; answer != nil {
		answer.Ring()
	}
}
