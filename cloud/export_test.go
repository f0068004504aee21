package cloud

import (
	"context"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

// RunInVirtualTime is Run for a cloud that looks for no other replica. Virtual time would stand still while it listened for their news.
func RunInVirtualTime(ctx context.Context, options Options) error {
	return run(ctx, options, func(ctx context.Context, where ledger.Options) (*ledger.Ledger, error) {
		where.Replica = nil
		return ledger.Open(ctx, where)
	})
}
