package fleet

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/sync/wire"
)

// HasPicture asks a gate whether it holds a picture, without fetching it.
func (f *Fleet) HasPicture(ctx context.Context, gate ledger.Gate, picture wire.Picture) (bool, error) {
	s, err := f.sessionOf(gate)
	if err != nil {
		return false, err
	}
	if !s.online() {
		return false, fmt.Errorf("%w: %q is offline", ErrUnreachable, gate.ID)
	}
	// A chunk from past the end has only the size.
	chunk, err := s.fetchChunk(ctx, picture, wire.MaxPictureSize)
	return err == nil && chunk.Size > 0, err
}
