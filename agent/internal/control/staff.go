package control

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// MaxReason is the most characters that a reason may have.
const MaxReason = 200

// Reason puts what was typed on one line.
func Reason(typed string) (string, error) {
	reason := strings.Join(strings.Fields(typed), " ")
	if reason == "" || utf8.RuneCountInString(reason) > MaxReason {
		return "", ErrNoReason
	}
	return reason, nil
}

// authorFor writes in the name of the person who acts in ctx.
func (c *Control) authorFor(ctx context.Context) journal.Author {
	author := c.author(c.Policy())
	author.By = staff.Of(ctx).Name
	return author
}

// Open lifts an arm for a member of staff, once their reason is recorded.
func (c *Control) Open(ctx context.Context, laneID string, open lane.Open) (err error) {
	if open.Reason, err = Reason(open.Reason); err != nil {
		return err
	}
	return c.Command(ctx, laneID, open)
}

// Backdate gives the car that waits at an exit, with no entry, the time at which it came in.
func (c *Control) Backdate(ctx context.Context, laneID string, backdate lane.Backdate) error {
	lot, now := c.Policy(), c.Clock.Now().Wall
	if earliest := lot.FreshSince(now); backdate.Entered.Before(earliest) {
		return ErrInvalid.because("entry_too_old", "Earliest", c.localTime(earliest))
	}
	if backdate.Entered.After(now) {
		return ErrInvalid.because("entry_to_come")
	}
	if err := c.Command(ctx, laneID, backdate); err != nil {
		return err
	}
	// The answer waits for the price.
	return c.Command(ctx, laneID, lane.Look{})
}

// lastExit looks at enough stays to see past a provisional one.
func (c *Control) lastExit(p plate.Plate) time.Time {
	found, _ := c.Journal.Search(p, 8) // Damage raises its own alarm.
	return stay.LastExit(slices.DeleteFunc(found, func(s stay.Stay) bool { return s.Plate != p }))
}

// Command gives a lane a word from staff, and returns once it is carried out.
func (c *Control) Command(ctx context.Context, laneID string, input lane.Input) error {
	r := c.runner(laneID)
	if r == nil {
		return ErrNoLane
	}
	done := make(chan error, 1)
	select {
	case r.commands <- command{input: input, done: done}:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// TakeCash records that a stay's fee was paid at the booth. The amount is the
// one that staff saw, so a second tap, or a fee paid meanwhile, takes nothing.
func (c *Control) TakeCash(ctx context.Context, id uuid.UUID, amount money.Amount) (stay.Summary, error) {
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		if err := owes(s, amount, author, ErrNotDue); err != nil {
			return err
		}
		paid := c.Policy().Payment(s, "cash:"+ids.New().String(), fact.Cash, amount, author.Clock.Wall)
		err := c.keep(author, draft{stay: id, plate: s.Plate, body: paid})
		if err == nil {
			c.Log.Info("cash taken", "stay", id, "amount", s.Currency.Format(amount))
		}
		return err
	})
}

// owes refuses unless a stay owes just what staff saw.
func owes(s stay.Stay, seen money.Amount, author journal.Author, refusal *Refusal) error {
	switch due := s.Due(author.Clock.Wall); {
	case due == 0:
		return refusal.because("owes_nothing")
	case due != seen:
		return refusal.because("fee_changed", "Fee", s.Currency.Format(due))
	}
	return nil
}
