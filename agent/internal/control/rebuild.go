package control

import (
	"context"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// AcknowledgeRebuild ends the alarm for a rebuilt store, in the name of whoever has seen it. A second tap records nothing.
func (c *Control) AcknowledgeRebuild(ctx context.Context) error {
	c.till.Lock()
	defer c.till.Unlock()
	id := c.Journal.Store.Tally().Rebuild.ID
	if id == uuid.Nil {
		return nil
	}
	return c.write(c.authorFor(ctx), draft{body: fact.Acknowledged{Rebuild: id}})
}
