package control

import (
	"context"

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
	note  string
}

func factsOf(author journal.Author, drafts []draft) (facts []fact.Fact, err error) {
	facts = make([]fact.Fact, len(drafts))
	for i, d := range drafts {
		if facts[i], err = author.Fact(d.stay, d.body, fact.Personal{Plate: d.plate, Note: d.note}); err != nil {
			return nil, err
		}
	}
	return facts, nil
}

// write commits facts that can be asked for again, so a disk that fails refuses them.
func (c *Control) write(author journal.Author, drafts ...draft) error {
	facts, err := factsOf(author, drafts)
	if err == nil {
		err = c.Journal.Write(store.Batch{Facts: facts})
	}
	if err == nil {
		c.Cloud.Hasten(facts)
	}
	return err
}

// keep is for facts that free a car, which wait in memory if the disk fails.
func (c *Control) keep(author journal.Author, drafts ...draft) error {
	facts, err := factsOf(author, drafts)
	if err == nil {
		c.Journal.Keep(facts...)
		c.Cloud.Hasten(facts)
	}
	return err
}

// mend makes looking at a stay and changing it one act.
func (c *Control) mend(ctx context.Context, id uuid.UUID, change func(journal.Author, stay.Stay) error) (stay.Summary, error) {
	c.till.Lock()
	defer c.till.Unlock()
	author := c.authorFor(ctx)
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
func (c *Control) Correct(ctx context.Context, id uuid.UUID, right plate.Plate) (stay.Summary, error) {
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		if s.Plate == right {
			return nil
		}
		if other := c.Journal.Latest(right); s.State() == stay.Inside && other != nil && other.State() == stay.Inside {
			return ErrRefused.because("plate_inside", "Plate", string(right))
		}
		return c.write(author, draft{stay: id, plate: right, body: fact.Corrected{ByStaff: true}})
	})
}

// Unmatch takes back an exit that was matched to the wrong stay. That stay is open
// again, and the car that did leave is recorded under the plate that was read.
func (c *Control) Unmatch(ctx context.Context, id uuid.UUID) (stay.Summary, error) {
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		if s.Exit == nil || s.Exit.Match == "" {
			return ErrRefused.because("not_matched")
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
func (c *Control) Review(ctx context.Context, id uuid.UUID, charge money.Amount) (stay.Summary, error) {
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		switch {
		case s.Exit == nil || s.Exit.Review == 0:
			return ErrRefused.because("no_review")
		case charge < 0 || charge > s.Exit.Review:
			return ErrInvalid.because("charge_range", "Max", s.Currency.Format(s.Exit.Review))
		}
		return c.write(author, draft{stay: id, plate: s.Plate, body: fact.Reviewed{Charged: charge}})
	})
}
