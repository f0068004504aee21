package uplink

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/fact"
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
	return f.Journal.Store.Unsettled(time.Now(), after, limit)
}

func (f feed) Position(context.Context) (wire.Position, error) {
	return f.Journal.Store.Tally().Cloud, nil
}

func (f feed) Accept(_ context.Context, records []wire.Record, to *wire.Position) (err error) {
	batch := store.Batch{Cloud: to, Received: true}
	for _, record := range records {
		decoded, err := fact.Decode(record)
		if err == nil {
			err = decoded.CheckLot(f.LotFile.Policy().ID)
		}
		if err != nil {
			batch.Aside = append(batch.Aside, store.Aside{At: time.Now(), Why: err.Error(), Record: record})
			continue
		}
		batch.Facts = append(batch.Facts, decoded)
	}
	if batch.Facts, err = f.Journal.Store.Unknown(batch.Facts); err != nil {
		return err
	}
	if len(batch.Facts)+len(batch.Aside) == 0 {
		if to != nil {
			f.Journal.Store.Advance(*to)
		}
		return nil
	}
	if err = f.Journal.Write(batch); err != nil {
		// The cloud will send these again, but a paid car must not wait for the disk.
		f.Journal.Hold(batch.Facts, journal.MaxBorrowed)
	}
	return err
}
