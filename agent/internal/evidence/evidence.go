// Package evidence keeps the pictures of entries and exits on disk, within a quota and off the lane's path.
package evidence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/wake"
)

type Side string

const (
	Entry Side = "entry"
	Exit  Side = "exit"
)

const (
	// MaxPicture is the size of the largest picture that is kept.
	MaxPicture = 8 << 20
	// Reserve is the free space that pictures leave to the store.
	Reserve = 256 << 20

	maxQueued = 16 << 20
	// tidyEvery is how soon pictures give way when something else fills the disk.
	tidyEvery = time.Minute
)

var jpegStart = []byte{0xFF, 0xD8, 0xFF}

type key struct {
	stay uuid.UUID
	side Side
}

type picture struct {
	key
	jpeg []byte
}

// Pictures is safe for concurrent use. It holds one picture of each side of a stay: the last that was saved.
type Pictures struct {
	shelf   *shelf
	trouble func(error)
	saved   wake.Bell
	chores  chan chore
	// troubled is for Run alone.
	troubled bool

	mu sync.Mutex
	// A picture stays in queue until it is on the shelf, so it can always be read.
	queue   []picture
	queued  int
	refused error
}

// New touches no disk. Run calls trouble when a picture is lost, and with nil once one is kept again. A quota of 0 keeps none.
func New(dir string, quotaBytes int64, trouble func(error)) *Pictures {
	return &Pictures{shelf: newShelf(dir, quotaBytes), trouble: trouble, saved: wake.NewBell(), chores: make(chan chore)}
}

// Save never blocks. It keeps jpeg, which the caller must not change. An empty one is no picture, and no trouble.
func (p *Pictures) Save(stay uuid.UUID, side Side, jpeg []byte) {
	if len(jpeg) == 0 || p.shelf.quota <= 0 {
		return
	}
	defer p.saved.Ring()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !bytes.HasPrefix(jpeg, jpegStart):
		p.refused = errors.New("a camera sent a picture that is not a JPEG")
	case len(jpeg) > MaxPicture:
		p.refused = fmt.Errorf("a camera sent a picture of over %d MiB", MaxPicture>>20)
	case p.queued+cap(jpeg) > maxQueued:
		p.refused = errors.New("pictures come faster than the disk takes them")
	default:
		// The capacity is what a slice of a larger body keeps alive.
		p.queue, p.queued = append(p.queue, picture{key{stay, side}, jpeg}), p.queued+cap(jpeg)
	}
}

// Has touches no disk.
func (p *Pictures) Has(stay uuid.UUID, side Side) bool {
	return p.waiting(key{stay, side}) != nil || p.shelf.has(key{stay, side})
}

// Open returns a whole picture, or fs.ErrNotExist if there is none.
func (p *Pictures) Open(stay uuid.UUID, side Side) (io.ReadSeekCloser, error) {
	jpeg := p.waiting(key{stay, side})
	if jpeg == nil {
		var err error
		if jpeg, err = p.shelf.get(key{stay, side}); err != nil {
			return nil, err
		}
	}
	return inMemory{bytes.NewReader(jpeg)}, nil
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

func (p *Pictures) waiting(k key) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, queued := range slices.Backward(p.queue) {
		if queued.key == k {
			return queued.jpeg
		}
	}
	return nil
}

// Run finds the pictures on disk, and then writes new ones in place of the oldest. It empties the queue before it returns.
func (p *Pictures) Run(ctx context.Context) {
	ticker := time.NewTicker(tidyEvery)
	defer ticker.Stop()
	for {
		last := ctx.Err() != nil
		p.flushAndReport()
		if last {
			return
		}
		select {
		case <-ctx.Done():
		case <-p.saved:
		case c := <-p.chores:
			p.do(c)
		case <-ticker.C:
		}
	}
}

func (p *Pictures) flushAndReport() {
	switch kept, err := p.flush(); {
	case err != nil:
		p.troubled = true
		p.trouble(err)
	case p.troubled && kept:
		p.troubled = false
		p.trouble(nil)
	}
}

// flush writes what is queued now, and says whether there was anything.
func (p *Pictures) flush() (bool, error) {
	p.mu.Lock()
	batch, failure := p.queue, p.refused
	p.refused = nil
	p.mu.Unlock()

	// The directory is made along with the first picture.
	if err := p.shelf.tidy(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		failure = err
	}
	for _, next := range batch {
		if err := p.shelf.put(next); err != nil {
			failure = fmt.Errorf("a picture was not kept: %w", err)
		}
		p.mu.Lock()
		p.queue[0] = picture{}
		p.queue, p.queued = p.queue[1:], p.queued-cap(next.jpeg)
		p.mu.Unlock()
	}
	return len(batch) > 0, failure
}
