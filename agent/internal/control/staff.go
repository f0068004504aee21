package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// MaxReason is the most characters that a reason for opening may have.
const MaxReason = 200

// These refuse what staff asked for. Nothing was done.
var (
	ErrNoLane   = errors.New("this gate has no such lane")
	ErrNoStay   = errors.New("this gate knows no such stay")
	ErrNoOffer  = errors.New("the lot file has no such validation")
	ErrNoReason = fmt.Errorf("give a reason for opening, of up to %d characters", MaxReason)
	ErrStale    = errors.New("the lane has changed since you looked, so nothing was done; look again")
	ErrNotDue   = errors.New("no cash was recorded")
	ErrRefused  = errors.New("nothing was changed")
	ErrInvalid  = errors.New("that cannot be used")
)

// Open lifts an arm for a member of staff, once their reason is recorded.
func (c *Control) Open(ctx context.Context, laneID string, open lane.Open) error {
	open.Reason = strings.Join(strings.Fields(open.Reason), " ")
	if open.Reason == "" || utf8.RuneCountInString(open.Reason) > MaxReason {
		return ErrNoReason
	}
	return c.Command(ctx, laneID, open)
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
func (c *Control) TakeCash(id uuid.UUID, amount money.Amount) (stay.Summary, error) {
	return c.mend(id, func(author journal.Author, s stay.Stay) error {
		now := author.Clock.Wall
		switch due := s.Due(now); {
		case due == 0:
			return fmt.Errorf("%w: this car owes nothing now", ErrNotDue)
		case due != amount:
			return fmt.Errorf("%w: the fee is now %s", ErrNotDue, s.Currency.Format(due))
		}
		paid, err := author.Fact(id, c.Policy().Payment(s, "cash:"+ids.New().String(), fact.Cash, amount, now), fact.Personal{Plate: s.Plate})
		if err == nil {
			c.Journal.Keep(paid)
			c.Cloud.Hasten([]fact.Fact{paid})
			c.Log.Info("cash taken", "stay", id, "amount", s.Currency.Format(amount))
		}
		return err
	})
}
