package replica_test

import (
	"context"
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/seeded"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// disk is all that one side stores. A copy of it is a backup.
type disk struct {
	records []wire.Record
	// after[i] is the position after records[i].
	after []wire.Position
	// received holds the position in each neighbour's feed.
	received [3]wire.Position
}

func (d *disk) backup() disk {
	return disk{slices.Clone(d.records), slices.Clone(d.after), d.received}
}

func (d *disk) head() wire.Position {
	if len(d.after) == 0 {
		return wire.Position{}
	}
	return d.after[len(d.after)-1]
}

func idOf(record wire.Record) [16]byte {
	sum := sha256.Sum256(record[:min(len(record), 16)])
	return [16]byte(sum[:])
}

func (d *disk) has(record wire.Record) bool {
	return slices.ContainsFunc(d.records, func(held wire.Record) bool { return slices.Equal(held, record) })
}

func (d *disk) add(record wire.Record) {
	if !d.has(record) {
		d.after, d.records = append(d.after, d.head().Next(idOf(record))), append(d.records, record)
	}
}

// facing is a disk as a replica.Store for one neighbour.
type facing struct {
	*disk
	neighbour int
	// failure, unless it is nil, is the outcome of every commit.
	failure error
}

func (f *facing) Holds(_ context.Context, p wire.Position) (bool, error) {
	return p == wire.Position{} || slices.Contains(f.after, p), nil
}

func (f *facing) After(_ context.Context, p wire.Position, maxBytes int) (records []wire.Record, to wire.Position, err error) {
	to = p
	for size := 0; int(to.N) < len(f.records) && size < maxBytes; to = f.after[to.N] {
		records, size = append(records, f.records[to.N]), size+len(f.records[to.N])
	}
	return records, to, nil
}

func (f *facing) Position(context.Context) (wire.Position, error) {
	return f.received[f.neighbour], nil
}

func (f *facing) Accept(_ context.Context, records []wire.Record, to *wire.Position) error {
	if f.failure != nil {
		return f.failure
	}
	for _, record := range records {
		f.add(record)
	}
	if to != nil {
		f.received[f.neighbour] = *to
	}
	return nil
}
