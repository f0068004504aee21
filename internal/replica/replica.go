// Package replica decides what one store says to a neighbour so that each comes
// to hold every fact of the other. It does no I/O of its own and reads no clock.
//
// The receiver's position drives everything: a have is answered with the batch
// that follows it, and a stored batch with the next have. Messages may be lost,
// repeated or reordered, provided that either side calls [Peer.Greet] now and then.
package replica

import (
	"context"

	"github.com/boomgate/boomgate/sync/wire"
)

// Store is one side's facts, as seen from its dealings with one neighbour.
type Store interface {
	// Holds reports whether the store's own feed passes through a position, number and hash.
	Holds(ctx context.Context, position wire.Position) (bool, error)
	// After returns the committed records that follow a position it holds, and the
	// position after the last of them. It stops once they amount to maxBytes. Facing
	// a [Lister], it may leave old groups out, and the position then moves past them.
	After(ctx context.Context, position wire.Position, maxBytes int) ([]wire.Record, wire.Position, error)
	// Position returns how much of the neighbour's feed is stored.
	Position(ctx context.Context) (wire.Position, error)
	// Accept commits records, and with them the new position unless that is nil.
	// Records already held change nothing, and unusable ones are set aside.
	Accept(ctx context.Context, records []wire.Record, to *wire.Position) error
}

// A batch starts small and doubles while the neighbour keeps up. On a link too
// slow to carry one between two greetings, it falls back instead of piling up.
const (
	smallestBatch = 16 << 10
	largestBatch  = 256 << 10
)

// Peer is the conversation with one neighbour. It is not safe for concurrent use.
type Peer struct {
	store Store
	// theirs is the neighbour's position in our feed, once it has told us.
	theirs    *wire.Position
	inFlight  bool
	batchSize int
	round     round
}

// New returns a peer that knows nothing of its neighbour yet.
func New(store Store) *Peer {
	return &Peer{store: store, batchSize: smallestBatch}
}

// Outcome is what came of a call.
type Outcome struct {
	// Send holds the messages for the neighbour, in order.
	Send []wire.Message
	// Confirmed, unless it is nil, is how much of our feed the neighbour holds.
	Confirmed *wire.Position
	// Restarted says that the neighbour's position is not in our feed, which is being sent again from its start.
	Restarted bool
}

// Greet starts or repairs both directions. Call it on each connect and on a timer.
func (p *Peer) Greet(ctx context.Context) (Outcome, error) {
	var out Outcome
	err := p.sayHave(ctx, &out, wire.Have{Ask: true})
	if err == nil {
		out.Send[0].Have.Unsettled, err = p.round.next(ctx, p.store)
	}
	return out, err
}

// Grown sends what our feed has gained, unless a batch is still in flight.
func (p *Peer) Grown(ctx context.Context) (Outcome, error) {
	if p.theirs == nil || p.inFlight {
		return Outcome{}, nil
	}
	out, err := p.nextBatch(ctx)
	if err != nil || !p.inFlight {
		return Outcome{}, err
	}
	return out, nil
}

// Receive handles a message from the neighbour.
func (p *Peer) Receive(ctx context.Context, m wire.Message) (Outcome, error) {
	switch {
	case m.Have != nil:
		return p.receiveHave(ctx, *m.Have)
	case m.Facts != nil:
		return p.receiveFacts(ctx, *m.Facts)
	case m.Urgent != nil:
		return p.receiveUrgent(ctx, *m.Urgent)
	}
	return Outcome{}, nil
}

func (p *Peer) receiveHave(ctx context.Context, have wire.Have) (Outcome, error) {
	if p.inFlight && *p.theirs == have.Position {
		p.batchSize = smallestBatch
	} else if p.inFlight {
		p.batchSize = min(2*p.batchSize, largestBatch)
	}
	p.theirs, p.inFlight = &have.Position, false
	out, err := p.nextBatch(ctx)
	if err == nil && have.Ask {
		err = p.sayHave(ctx, &out, wire.Have{Pong: have.Ping})
	}
	if err == nil {
		err = p.repair(ctx, &out, have.Unsettled)
	}
	return out, err
}

func (p *Peer) nextBatch(ctx context.Context) (Outcome, error) {
	from := *p.theirs
	held, err := p.store.Holds(ctx, from)
	if err != nil {
		return Outcome{}, err
	}
	if !held {
		from = wire.Position{}
	}
	records, to, err := p.store.After(ctx, from, p.batchSize)
	if err != nil {
		return Outcome{}, err
	}
	p.inFlight = to != *p.theirs
	batch := wire.Message{Facts: &wire.Facts{Answers: *p.theirs, To: to, Records: records}}
	return Outcome{Send: []wire.Message{batch}, Confirmed: &from, Restarted: !held}, nil
}

func (p *Peer) receiveFacts(ctx context.Context, batch wire.Facts) (Outcome, error) {
	if batch.To == batch.Answers {
		return Outcome{}, nil
	}
	ours, err := p.store.Position(ctx)
	// Silence on a stale batch merges the two exchanges that a repeated have starts.
	if err != nil || batch.Answers != ours {
		return Outcome{}, err
	}
	if err := p.store.Accept(ctx, batch.Records, &batch.To); err != nil {
		return Outcome{}, err
	}
	p.round.note(batch)
	return Outcome{Send: []wire.Message{{Have: &wire.Have{Position: batch.To}}}}, nil
}

func (p *Peer) receiveUrgent(ctx context.Context, urgent wire.Urgent) (Outcome, error) {
	if err := p.store.Accept(ctx, urgent.Records, nil); err != nil || urgent.Serial == 0 {
		return Outcome{}, err
	}
	return Outcome{Send: []wire.Message{{Stored: &wire.Stored{Serial: urgent.Serial}}}}, nil
}

func (p *Peer) sayHave(ctx context.Context, out *Outcome, have wire.Have) (err error) {
	if have.Position, err = p.store.Position(ctx); err == nil {
		out.Send = append(out.Send, wire.Message{Have: &have})
	}
	return err
}
