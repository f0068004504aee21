package cloud

import (
	"context"

	"github.com/boomgate/boomgate/cloud/internal/sales"
)

func (c *cloud) startSales(ctx context.Context) error {
	options := sales.Options{Ledger: c.api.Ledger, Log: c.Logger}
	if c.api.Checkout != nil {
		options.Refunder = c.api.Checkout.Refunder()
	}
	c.api.Sales = sales.New(options)
	c.background(ctx, c.api.Sales.Run)
	return nil
}
