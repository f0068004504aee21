package cloud

import (
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/redisholds"
	"github.com/boomgate/boomgate/cloud/internal/sales"
)

func (c *cloud) startSales(ctx context.Context) (err error) {
	options := sales.Options{Ledger: c.api.Ledger, Alarms: c.alarms, Metrics: c.registry, Log: c.Logger}
	if c.api.Checkout != nil {
		options.Refunder = c.api.Checkout.Refunder()
	}
	if url := c.Cloud.Holds.RedisURL; url != "" {
		if options.Redis, err = redisholds.Open(url, time.Now); err != nil {
			return fmt.Errorf("holds.redis_url: %w", err)
		}
		c.onStop(options.Redis.Close)
	}
	c.api.Sales = sales.New(options)
	c.background(ctx, c.api.Sales.Run)
	return nil
}
