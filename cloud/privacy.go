package cloud

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/retention"
)

// resumeErasuresEvery is how soon what a gate has brought, or a kept stay that has ended, is erased.
const resumeErasuresEvery = 2 * time.Second

// startPrivacy follows erasures through, and applies the lots' retention periods.
func (c *cloud) startPrivacy(ctx context.Context) error {
	c.api.Eraser = ledger.NewEraser(c.api.Lists)
	c.lead(ctx, func(ctx context.Context) {
		c.repeat(ctx, resumeErasuresEvery, "cannot go on with an erasure; trying again", c.api.Eraser.Resume)
	})
	c.lead(ctx, func(ctx context.Context) {
		aged := time.Now()
		c.repeat(ctx, retention.Every, "cannot apply a retention period; trying again later", func(ctx context.Context) error {
			// Time that fails to be stored is dropped: counting it twice could blank a plate early.
			elapsed := time.Since(aged)
			aged = aged.Add(elapsed)
			return errors.Join(c.api.Ledger.Age(ctx, elapsed), c.api.Ledger.Expire(ctx))
		})
	})
	return nil
}

func (c *cloud) repeat(ctx context.Context, every time.Duration, complaint string, work func(context.Context) error) {
	for {
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return
		}
		if err := work(ctx); err != nil && ctx.Err() == nil {
			c.Logger.Error(complaint, "error", err)
		}
	}
}
