package replica

import (
	"context"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/sync/wire"
)

// Lister is a [Store] whose neighbour leaves old groups out of its batches, so that it may hold only part of one.
type Lister interface {
	// Unsettled returns up to limit of the groups that may lack records, in order, from the first after a group.
	Unsettled(ctx context.Context, after uuid.UUID, limit int) ([]wire.Digest, error)
}

// Repairer is a [Store] that answers a [Lister].
type Repairer interface {
	// Differing returns every record of a group if it has another digest here, and otherwise none.
	Differing(ctx context.Context, theirs wire.Digest) ([]wire.Record, error)
}

const (
	// restGreetings pass between two rounds of listing, which spares a metered link.
	restGreetings = 60
	// mostRepairs bounds the messages that answer one have. What they leave out is listed again.
	mostRepairs = 4
)

// round lists a store's unsettled groups, some in each greeting.
type round struct {
	after uuid.UUID
	rest  int
	// again says that a batch has left records out since this round began.
	again bool
}

func (r *round) next(ctx context.Context, store Store) ([]wire.Digest, error) {
	lister, lists := store.(Lister)
	if r.after == uuid.Nil && r.again {
		*r = round{}
	}
	if r.rest--; !lists || r.rest >= 0 {
		return nil, nil
	}
	digests, err := lister.Unsettled(ctx, r.after, wire.MaxDigests)
	r.after, r.rest = uuid.Nil, restGreetings
	if len(digests) == wire.MaxDigests {
		r.after, r.rest = digests[len(digests)-1].Group, 0
	}
	return digests, err
}

func (r *round) note(batch wire.Facts) {
	r.again = r.again || batch.To.N != batch.Answers.N+uint64(len(batch.Records))
}

// repair sends, ahead of the feed, the groups that the neighbour holds differently.
func (p *Peer) repair(ctx context.Context, out *Outcome, listed []wire.Digest) error {
	repairer, repairs := p.store.(Repairer)
	if !repairs {
		return nil
	}
	var urgent *wire.Urgent
	messages, size := 0, 0
	for _, digest := range listed[:min(len(listed), wire.MaxDigests)] {
		records, err := repairer.Differing(ctx, digest)
		if err != nil {
			return err
		}
		for _, record := range records {
			if urgent == nil || size >= largestBatch {
				if messages++; messages > mostRepairs {
					return nil
				}
				urgent, size = &wire.Urgent{}, 0
				out.Send = append(out.Send, wire.Message{Urgent: urgent})
			}
			urgent.Records, size = append(urgent.Records, record), size+len(record)
		}
	}
	return nil
}
