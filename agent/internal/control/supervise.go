package control

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// MaxAhead is the furthest off that a hold may end, or a time for leaving be set.
// It is under a day, so that a time which has just passed is not taken for tomorrow's.
const MaxAhead = 18 * time.Hour

// Waiver is a supervisor's word on a fee. Due is the fee that they saw, so that a second tap waives nothing more.
type Waiver struct {
	Amount, Due money.Amount
	Reason      string
}

// Waive lets a stay off some or all of what it owes, whether it is inside or has left with a debt.
func (c *Control) Waive(ctx context.Context, id uuid.UUID, w Waiver) (stay.Summary, error) {
	reason, err := Reason(w.Reason)
	if err != nil {
		return stay.Summary{}, err
	}
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		if err := owes(s, w.Due, author, ErrRefused); err != nil {
			return err
		}
		if w.Amount <= 0 || w.Amount > w.Due {
			return ErrInvalid.because("waive_range", "Max", s.Currency.Format(w.Due))
		}
		waived := fact.Waived{Amount: w.Amount, Currency: s.Currency}
		if w.Amount == w.Due && s.Exit == nil {
			waived.LeaveBy = author.Clock.Wall.Add(c.Policy().LeaveWithin).UTC()
		}
		return c.keep(author, draft{id, s.Plate, waived, reason})
	})
}

// Extend gives a car that has settled its fee until later to leave. What it
// has come to owe by overstaying is waived, so that the books show it.
func (c *Control) Extend(ctx context.Context, id uuid.UUID, leaveBy time.Time, typed string) (stay.Summary, error) {
	reason, err := Reason(typed)
	if err != nil {
		return stay.Summary{}, err
	}
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		switch {
		case s.State() != stay.Inside:
			return ErrRefused.because("not_inside")
		case s.LeaveBy.IsZero():
			return ErrRefused.because("not_settled")
		case leaveBy.Equal(s.LeaveBy):
			return nil
		case leaveBy.Before(s.LeaveBy):
			return ErrRefused.because("may_stay", "Time", c.localTime(s.LeaveBy))
		}
		if err := c.checkAhead(leaveBy); err != nil {
			return err
		}
		drafts := []draft{{id, s.Plate, fact.Extended{LeaveBy: leaveBy.UTC()}, reason}}
		if due := s.Due(author.Clock.Wall); due > 0 {
			drafts = append(drafts, draft{id, s.Plate, fact.Waived{Amount: due, Currency: s.Currency}, reason})
		}
		return c.keep(author, drafts...)
	})
}

func (c *Control) checkAhead(t time.Time) error {
	if ahead := t.Sub(c.Clock.Now().Wall); ahead <= 0 || ahead > MaxAhead {
		return ErrInvalid.because("not_ahead", "Time", c.localTime(t), "Hours", strconv.Itoa(int(MaxAhead.Hours())))
	}
	return nil
}

func (c *Control) localTime(t time.Time) string {
	return t.In(c.Policy().Zone).Format("2006-01-02 15:04")
}
