package uplink

import (
	"context"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/sync/wire"
)

// feed is the gate's store as a replica.Store that faces the cloud.
type feed struct{ *Uplink }

func (f feed) Holds(_ context.Context, position wire.Position) (bool, error) {
	return f.Journal.Store.Holds(position)
}

func (f feed) After(_ context.Context, position wire.Position, maxBytes int) ([]wire.Record, wire.Position, error) {
	return f.Journal.Store.After(position, maxBytes)
}

func (f feed) Unsettled(_ context.Context, after uuid.UUID, limit int) ([]wire.Digest, error) {
	return f.Journal.Store.Unsettled(f.LotFile.Clock.Now().Wall, after, limit)
}

func (f feed) Position(context.Context) (wire.Position, error) {
	return f.Journal.Store.Tally().Cloud, nil
}

func (f feed) Accept(_ context.Context, records []wire.Record, to *wire.Position) error {
	batch, err := f.Journal.Sift(records, f.LotFile.Policy().ID)
	if err != nil {
		return err
	}
	if len(batch.Facts)+len(batch.Aside) == 0 {
		if to != nil {
			f.Journal.Store.Advance(*to)
		}
		return nil
	}
	batch.Cloud = to
	return f.Journal.Borrow(batch)
}
