package fleet

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	chunkWithin      = 5 * time.Second
	repeatFetchEvery = 2 * time.Second
	pictureWithin    = time.Minute
	// A picture is kept in memory for keepPicture, for the other consoles that show it. It is personal data, so that is short.
	keepPicture  = 10 * time.Second
	maxKeptBytes = 64 << 20
	// maxPictures bounds those of one gate that are kept or on their way.
	maxPictures = 64
)

// gallery shares one transfer of a picture among all who ask for it.
type gallery struct {
	mu       sync.Mutex
	pictures map[wire.Picture]*transfer
	// line is held during a transfer, so that at most one chunk is ever ahead of a gate's facts.
	line sync.Mutex
}

type transfer struct {
	done chan struct{}
	jpeg []byte
	err  error
}

// Picture fetches a JPEG from a gate. For the car in a lane, a Car of 0 is the one there now.
func (f *Fleet) Picture(ctx context.Context, gate ledger.Gate, picture wire.Picture) ([]byte, error) {
	s, err := f.sessionOf(gate)
	if err != nil {
		return nil, err
	}
	if !s.online() {
		return nil, fmt.Errorf("%w: %q is offline", ErrUnreachable, gate.ID)
	}
	if picture.Lane != "" && picture.Car == 0 {
		for _, lane := range s.lanes(ctx) {
			if lane.ID == picture.Lane && lane.Car != nil {
				picture.Car = lane.Car.Serial
			}
		}
	}
	t, err := s.transferOf(picture)
	if err != nil {
		return nil, err
	}
	select {
	case <-t.done:
		return t.jpeg, t.err
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, ctx.Err())
	}
}

func (s *session) transferOf(picture wire.Picture) (*transfer, error) {
	g := &s.gallery
	g.mu.Lock()
	defer g.mu.Unlock()
	if t := g.pictures[picture]; t != nil {
		return t, nil
	}
	if len(g.pictures) >= maxPictures {
		return nil, fmt.Errorf("%w: %q has been asked for %d pictures just now; try again shortly", ErrUnreachable, s.gate.ID, maxPictures)
	}
	t := &transfer{done: make(chan struct{})}
	g.pictures[picture] = t
	go func() {
		t.jpeg, t.err = s.fetch(picture)
		size := int64(len(t.jpeg))
		drop := func() {
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.pictures, picture)
			s.keptBytes.Add(-size)
		}
		if s.keptBytes.Add(size) > maxKeptBytes || t.err != nil {
			drop()
		} else {
			time.AfterFunc(keepPicture, drop)
		}
		close(t.done)
	}()
	return t, nil
}

func (s *session) fetch(picture wire.Picture) (jpeg []byte, err error) {
	ctx, cancel := context.WithTimeout(s.alive, pictureWithin)
	defer cancel()
	s.gallery.line.Lock()
	defer s.gallery.line.Unlock()
	for size := int64(0); size == 0 || int64(len(jpeg)) < size; {
		chunk, err := s.fetchChunk(ctx, picture, int64(len(jpeg)))
		switch {
		case err != nil:
			return nil, err
		case chunk.Size == 0:
			return nil, missing(fmt.Sprintf("gate %q has no such picture", s.gate.ID))
		case size != 0 && chunk.Size != size:
			return nil, fmt.Errorf("%w: the picture changed on its way; try again", ErrUnreachable)
		case chunk.Size > wire.MaxPictureSize, len(chunk.Data) == 0, int64(len(jpeg)+len(chunk.Data)) > chunk.Size:
			return nil, fmt.Errorf("%w: %q sent a picture that is malformed, or over %d MiB", ErrUnreachable, s.gate.ID, wire.MaxPictureSize>>20)
		}
		jpeg, size = append(jpeg, chunk.Data...), chunk.Size
	}
	return jpeg, nil
}

func (s *session) fetchChunk(ctx context.Context, picture wire.Picture, offset int64) (*wire.Chunk, error) {
	ctx, cancel := context.WithTimeout(ctx, chunkWithin)
	defer cancel()
	fetch := wire.Fetch{Request: ids.New(), Picture: picture, Offset: offset}
	answers, stop := s.questions.expect(fetch.Request)
	defer stop()
	m, err := s.ask(ctx, wire.Message{Fetch: &fetch}, repeatFetchEvery, answers, func(m wire.Message) bool { return m.Chunk != nil })
	return m.Chunk, err
}
