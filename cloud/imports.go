package cloud

import (
	"context"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

const retryImportAfter = 2 * time.Second

// startImports finishes the imports that a crash, a failed write or a client's hanging up has cut short.
func (c *cloud) startImports(ctx context.Context) error {
	lists := ledger.NewRights(c.api.Ledger)
	c.api.Lists = lists
	c.background(ctx, func(ctx context.Context) {
		// The crash may be another replica's.
		othersChanged, stop := c.api.Ledger.Cluster.Changed.Listen()
		defer stop()
		for ctx.Err() == nil {
			asked, retry := lists.Unfinished, (<-chan time.Time)(nil)
			if err := lists.FinishImports(ctx); err != nil && ctx.Err() == nil {
				c.Logger.Error("cannot finish an import; trying again", "error", err)
				asked, retry = nil, time.After(retryImportAfter)
			}
			select {
			case <-asked:
			case <-othersChanged:
			case <-retry:
			case <-ctx.Done():
			}
		}
	})
	return nil
}
