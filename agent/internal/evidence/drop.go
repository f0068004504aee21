package evidence

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/google/uuid"
)

// chore is work on the shelf, which only Run may do.
type chore struct {
	work func() error
	done chan error
}

// ask returns once Run has written what was queued, and then done the work.
func (p *Pictures) ask(ctx context.Context, work func() error) error {
	c := chore{work, make(chan error, 1)}
	select {
	case p.chores <- c:
		return <-c.done
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pictures) do(c chore) {
	p.flushAndReport()
	// A shelf that cannot be read must not be taken for an empty one.
	err := p.shelf.scan()
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = c.work()
	}
	c.done <- err
}

// Stays lists the stay of each picture, from the oldest picture.
func (p *Pictures) Stays(ctx context.Context) (stays []uuid.UUID, err error) {
	err = p.ask(ctx, func() error {
		p.shelf.mu.Lock()
		defer p.shelf.mu.Unlock()
		for element := p.shelf.byAge.Front(); element != nil; element = element.Next() {
			stays = append(stays, element.Value.(file).stay)
		}
		return nil
	})
	return stays, err
}

// Drop deletes the pictures of stays, in a way that a power cut does not undo.
func (p *Pictures) Drop(ctx context.Context, stays []uuid.UUID) error {
	return p.ask(ctx, func() (err error) {
		removed := false
		for _, id := range stays {
			for _, side := range []Side{Entry, Exit} {
				if f, found := p.shelf.find(key{id, side}); found {
					removed, err = true, errors.Join(err, p.shelf.remove(f))
				}
			}
		}
		if !removed || err != nil {
			return err
		}
		dir, err := os.Open(p.shelf.dir)
		if err != nil {
			return err
		}
		return errors.Join(dir.Sync(), dir.Close())
	})
}
