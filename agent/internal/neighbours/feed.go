package neighbours

import (
	"context"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lotfile"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/sync/wire"
)

// unsavedLimit is how far the position may move over echoes before it is worth a write. A crash costs that many repeats.
const unsavedLimit = 1000

// feed is the gate's store as a replica.Store that faces one neighbour. The position
// is the session's own, so two computers with one id are each followed to their end.
type feed struct {
	journal *journal.Journal
	lotFile *lotfile.Keeper
	gate    string
	// hasCloud is of this gate.
	hasCloud bool

	saved wire.Position
	// latest is where the session stands. inCloud is the last such step that the cloud holds, and awaited the next.
	latest, awaited, inCloud step
}

// step says that the neighbour's feed up to theirs lies within the first ours facts of this gate's.
type step struct {
	theirs wire.Position
	ours   uint64
}

func (f *feed) open() {
	f.saved, _ = f.journal.Store.NeighbourPosition(f.gate) // Starting from nothing only costs repeats.
	f.moveTo(f.saved)
}

func (f *feed) close() {
	if f.latest.theirs != f.saved {
		_ = f.journal.Write(store.Batch{Neighbour: &store.Neighbour{Gate: f.gate, Position: f.latest.theirs}}) // The journal raises its own alarm.
	}
}

func (f *feed) moveTo(position wire.Position) {
	f.latest = step{position, f.journal.Store.Tally().Head.N}
}

// carried returns how much of the neighbour's feed the cloud holds, given how much of this gate's it does.
func (f *feed) carried(ours uint64) wire.Position {
	switch {
	case ours < f.inCloud.ours:
		f.inCloud = step{}
	case ours >= f.latest.ours:
		f.inCloud, f.awaited = f.latest, f.latest
	case ours >= f.awaited.ours:
		f.inCloud, f.awaited = f.awaited, f.latest
	}
	return f.inCloud.theirs
}

func (f *feed) Holds(_ context.Context, position wire.Position) (bool, error) {
	return f.journal.Store.Holds(position)
}

func (f *feed) After(_ context.Context, position wire.Position, maxBytes int) ([]wire.Record, wire.Position, error) {
	return f.journal.Store.Recent(position, maxBytes, f.hasCloud)
}

func (f *feed) Unsettled(_ context.Context, after uuid.UUID, limit int) ([]wire.Digest, error) {
	return f.journal.Store.Unsettled(f.lotFile.Clock.Now().Wall, after, limit)
}

func (f *feed) Differing(_ context.Context, theirs wire.Digest) ([]wire.Record, error) {
	return f.journal.Store.Differing(theirs)
}

func (f *feed) Position(context.Context) (wire.Position, error) { return f.latest.theirs, nil }

func (f *feed) Accept(_ context.Context, records []wire.Record, to *wire.Position) error {
	batch, err := f.journal.Sift(records, f.lotFile.Policy().ID)
	if err != nil {
		return err
	}
	news := len(batch.Facts)+len(batch.Aside) > 0
	if to != nil && (news || to.N < f.saved.N || to.N-f.saved.N >= unsavedLimit) {
		batch.Neighbour = &store.Neighbour{Gate: f.gate, Position: *to}
	}
	if news || batch.Neighbour != nil {
		if err := f.journal.Borrow(batch); err != nil {
			return err
		}
	}
	if batch.Neighbour != nil {
		f.saved = *to
	}
	if to != nil {
		f.moveTo(*to)
	}
	return nil
}
