package control

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Used counts the stays known here that have had an offer since its quota began.
func (c *Control) Used(offer policy.Offer) (int, error) {
	return c.Journal.Store.Validated(offer.Offer, offer.Since(c.Clock.Now().Wall))
}

// Validate gives one of the lot's validations to a car that is inside. Giving it again changes nothing.
func (c *Control) Validate(id uuid.UUID, offerID string) (stay.Summary, error) {
	offer, known := c.Policy().Offer(offerID)
	if !known {
		return stay.Summary{}, ErrNoOffer
	}
	return c.mend(id, func(author journal.Author, s stay.Stay) error {
		if s.Validated(offer.Offer) {
			return nil
		}
		switch used, err := c.Used(offer); {
		case err != nil:
			return err
		case s.State() != stay.Inside:
			return fmt.Errorf("%w: this car is not inside", ErrRefused)
		case offer.Time > 0 && s.Flat != nil:
			return fmt.Errorf("%w: %s gives free time, which takes nothing off a flat fee", ErrRefused, offer.Name)
		case offer.Spent(used):
			return fmt.Errorf("%w: %s has used its quota of %d a %s", ErrRefused, offer.Name, offer.Quota, offer.Per)
		}
		return c.write(author, draft{id, s.Plate, offer.Validated})
	})
}
