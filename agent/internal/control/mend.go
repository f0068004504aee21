package control

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

type draft struct {
	stay  uuid.UUID
	plate plate.Plate
	body  fact.Body
}

// write commits facts that can be asked for again, so a disk that fails refuses them.
func (c *Control) write(author journal.Author, drafts ...draft) (err error) {
	facts := make([]fact.Fact, len(drafts))
	for i, d := range drafts {
		if facts[i], err = author.Fact(d.stay, d.body, fact.Personal{Plate: d.plate}); err != nil {
			return err
		}
	}
	if err = c.Journal.Write(store.Batch{Facts: facts}); err == nil {
		c.Cloud.Hasten(facts)
	}
	return err
}

// mend makes looking at a stay and changing it one act.
func (c *Control) mend(id uuid.UUID, change func(journal.Author, stay.Stay) error) (stay.Summary, error) {
	c.till.Lock()
	defer c.till.Unlock()
	author := c.author(c.Policy())
	s, err := c.Journal.Stay(id)
	if err == nil && s.State() == stay.Unlisted {
		err = ErrNoStay
	}
	if err == nil {
		err = change(author, s)
	}
	if err == nil {
		s, err = c.Journal.Stay(id)
	}
	return s.Summary(author.Clock.Wall), err
}

// Correct gives a stay the plate that its car really has.
func (c *Control) Correct(id uuid.UUID, right plate.Plate) (stay.Summary, error) {
	return c.mend(id, func(author journal.Author, s stay.Stay) error {
		if s.Plate == right {
			return nil
		}
		if other := c.Journal.Latest(right); s.State() == stay.Inside && other != nil && other.State() == stay.Inside {
			return fmt.Errorf("%w: another car with the plate %s is inside", ErrRefused, right)
		}
		return c.write(author, draft{id, right, fact.Corrected{ByStaff: true}})
	})
}

// Unmatch takes back an exit that was matched to the wrong stay. That stay is open
// again, and the car that did leave is recorded under the plate that was read.
func (c *Control) Unmatch(id uuid.UUID) (stay.Summary, error) {
	return c.mend(id, func(author journal.Author, s stay.Stay) error {
		if s.Exit == nil || s.Exit.Match == "" {
			return fmt.Errorf("%w: this stay did not end by a match", ErrRefused)
		}
		undone, err := author.Fact(id, fact.Undone{Of: s.Exit.Fact}, fact.Personal{Plate: s.Plate})
		if err != nil {
			return err
		}
		batch := store.Batch{Facts: []fact.Fact{undone}}
		// Its own car has come in again since, so the stay cannot be left open.
		if latest := c.Journal.Latest(s.Plate); latest != nil && latest.ID != id && latest.Entry != nil {
			missed, err := author.Fact(id, s.Close("", fact.ReasonMissed, author.Clock.Wall), fact.Personal{Plate: s.Plate})
			if err != nil {
				return err
			}
			batch.Facts = append(batch.Facts, missed)
		}
		if read, unread := plate.Parse(s.Exit.Read); unread == nil {
			author.Gate, author.Clock.Wall, author.Clock.Trusted = s.Exit.Gate, s.Exit.At, false
			left, err := author.Fact(ids.New(), fact.Exited{Lane: s.Exit.Lane, Reason: fact.ReasonNoEntry, NoEntry: true}, fact.Personal{Plate: read})
			if err != nil {
				return err
			}
			batch.Facts = append(batch.Facts, left)
		}
		return c.Journal.Write(batch)
	})
}

// Review settles a missed exit, by charging up to its unbilled fee as a debt.
func (c *Control) Review(id uuid.UUID, charge money.Amount) (stay.Summary, error) {
	return c.mend(id, func(author journal.Author, s stay.Stay) error {
		switch {
		case s.Exit == nil || s.Exit.Review == 0:
			return fmt.Errorf("%w: this stay does not await review", ErrRefused)
		case charge < 0 || charge > s.Exit.Review:
			return fmt.Errorf("%w: charge from 0 to %s", ErrInvalid, s.Currency.Format(s.Exit.Review))
		}
		return c.write(author, draft{id, s.Plate, fact.Reviewed{Charged: charge}})
	})
}
