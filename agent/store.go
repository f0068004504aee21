package agent

import (
	"context"
	"errors"

	"github.com/boomgate/boomgate/agent/internal/health"
	"github.com/boomgate/boomgate/agent/internal/store"
)

func (g *gate) openStore() (*store.Store, error) {
	// Rebuilding a large store on a small computer can take longer than systemd waits.
	defer health.AskForTime()()
	return store.Open(g.Gate.DataDir, g.Gate.ID)
}

// serveWhileStoreLasts stops a gate whose store has broken, since starting again is what mends that.
func (g *gate) serveWhileStoreLasts(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	broken := make(chan error, 1)
	go func() {
		defer stop()
		broken <- g.journal.Watch(ctx)
	}()
	err := g.serve(ctx)
	stop()
	return errors.Join(err, <-broken)
}
