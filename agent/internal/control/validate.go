package control

import (
	"context"
	"strconv"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/words"
)

// Used counts the stays known here that have had an offer since its quota began.
func (c *Control) Used(offer policy.Offer) (int, error) {
	return c.Journal.Store.Validated(offer.Offer, offer.Since(c.Clock.Now().Wall))
}

// Validate gives one of the lot's validations to a car that is inside. Giving it again changes nothing.
func (c *Control) Validate(ctx context.Context, id uuid.UUID, offerID string) (stay.Summary, error) {
	offer, known := c.Policy().Offer(offerID)
	if !known {
		return stay.Summary{}, ErrNoOffer
	}
	return c.mend(ctx, id, func(author journal.Author, s stay.Stay) error {
		if s.Validated(offer.Offer) {
			return nil
		}
		switch used, err := c.Used(offer); {
		case err != nil:
			return err
		case s.State() != stay.Inside:
			return ErrRefused.because("not_inside")
		case offer.Time > 0 && s.Flat != nil:
			return ErrRefused.because("time_off_flat", "Name", offer.Name)
		case offer.Spent(used):
			return ErrRefused.because("quota_"+words.Message(offer.Per), "Name", offer.Name, "Quota", strconv.Itoa(offer.Quota))
		}
		return c.write(author, draft{stay: id, plate: s.Plate, body: offer.Validated})
	})
}
