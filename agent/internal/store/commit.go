package store

import (
	"crypto/sha256"
	"os"
	"slices"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

// Batch is what must be stored together. Storing it twice changes nothing.
type Batch struct {
	Facts []fact.Fact
	Aside []Aside
	// Cloud, unless it is nil, is the position in the cloud's feed once the batch is stored.
	Cloud   *wire.Position
	LotFile *LotFile
	// Neighbour, unless it is nil, is the position in another gate's feed.
	Neighbour *Neighbour
	// Wiped are Erased facts for which nothing is left to do.
	Wiped    []uuid.UUID
	Aging    *Aging
	Trimming *Trimming
	// Received says that the facts come from another store, though they may move no position.
	Received bool
	// Probe asks for a write even if there is nothing new, to test the disk.
	Probe bool
}

func (b Batch) empty() bool {
	return len(b.Facts) == 0 && len(b.Aside) == 0 && b.Cloud == nil && b.Neighbour == nil && b.LotFile == nil && b.Aging == nil && b.Trimming == nil && !b.Probe
}

// Commit stores batches, the rows that they change and the bookkeeping in one
// transaction. After an error it is unknown whether they were stored.
func (s *Store) Commit(batches ...Batch) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	inherited := s.Inherited()
	if len(inherited) > 0 {
		batches = slices.Concat([]Batch{{Facts: inherited}}, batches)
	}
	before, setback := s.Tally(), s.unsavedSetback()
	if before.Marks == s.saved && setback == nil && !slices.ContainsFunc(batches, func(b Batch) bool { return !b.empty() }) {
		return nil
	}
	w := writer{gate: s.gate, Tally: before, folded: map[uuid.UUID]folding{}}
	err := s.update(func(tx *bolt.Tx) (err error) {
		w.tx = tx
		// The file, not memory, numbers the feed: a commit that failed may have landed.
		if w.Head, err = head(tx); err != nil {
			return err
		}
		if w.afresh = w.Head != before.Head; w.afresh {
			w.relisted = readRoster(tx)
		}
		if err := w.uncover(setback); err != nil {
			return err
		}
		// These keys rise, so pages that split half full would stay so.
		feedBucket.in(tx).FillPercent, staysBucket.in(tx).FillPercent = 1, 1
		for _, batch := range batches {
			if err := w.store(batch); err != nil {
				return err
			}
		}
		w.Passes = countPasses(tx)
		return putJSON(tx, metaBucket, marksKey, w.Marks)
	})
	if err != nil {
		return err
	}
	s.saved = w.Marks
	s.noteDamage(w.damage)
	if slices.ContainsFunc(batches, func(b Batch) bool { return b.LotFile != nil }) {
		s.copyLotFile()
	}
	if len(inherited) > 0 {
		_ = os.Remove(s.path + heldSuffix) // Storing them twice changes nothing.
	}
	w.Inside = s.roster.update(w.relisted, w.afresh)
	s.diary.update(w.booked, w.relisted, w.afresh)

	s.mu.Lock()
	defer s.mu.Unlock()
	// Confirm and Advance may have been called meanwhile.
	w.Confirmed = s.tally.Confirmed
	if s.setback == setback {
		s.setback = nil
	}
	if w.Cloud == before.Cloud {
		w.Cloud = s.tally.Cloud
	}
	s.tally, s.inherited = w.Tally, nil
	return nil
}

// writer is one transaction, and the tally as it will be once that commits.
type writer struct {
	tx   *bolt.Tx
	gate string
	Tally
	damage error
	// relisted are the changes for the roster, which starts afresh where it has missed a commit.
	relisted []relisting
	afresh   bool
	// booked are the changes for the diary.
	booked []pass.Bay
	// settled says that lateBucket has been emptied, so that the rest of a long batch passes it by.
	settled bool
	// folded spares a batch from reading a stay again for each of its facts. Whatever else changes a stay takes it out.
	folded map[uuid.UUID]folding
	// refilling says that the batch in hand is of the cloud's feed, or a neighbour's.
	refilling bool
}

// folding is a stay's row, and the facts that it lists.
type folding struct {
	row   stayRow
	facts []fact.Fact
}

func (w *writer) store(batch Batch) error {
	w.refilling = batch.Received || batch.Cloud != nil || batch.Neighbour != nil
	for _, f := range batch.Facts {
		if err := w.add(f); err != nil {
			return err
		}
	}
	for _, aside := range batch.Aside {
		key := sha256.Sum256(aside.Record)
		if err := putJSON(w.tx, asideBucket, key[:], aside); err != nil {
			return err
		}
		w.SetAside, w.Why = aside.At, aside.Why
	}
	if len(batch.Aside) > 0 {
		if err := w.boundAsides(); err != nil {
			return err
		}
	}
	if err := w.trim(batch.Trimming); err != nil {
		return err
	}
	if err := w.wiped(batch.Wiped); err != nil {
		return err
	}
	if batch.Aging != nil {
		if err := w.age(*batch.Aging); err != nil {
			return err
		}
	}
	if err := w.keepNeighbour(batch.Neighbour); err != nil {
		return err
	}
	if batch.Cloud != nil {
		w.Cloud = *batch.Cloud
	}
	if batch.LotFile != nil {
		return putJSON(w.tx, lotBucket, lotKey, *batch.LotFile)
	}
	return nil
}

func (w *writer) add(f fact.Fact) error {
	known, row, damage := w.find(f)
	if known {
		return nil
	}
	f, err := f.Blank(erasedTo(w.tx, f))
	if err != nil {
		return err
	}
	w.Head = w.Head.Next(f.ID)
	n := number(w.Head.N)
	if err := feedBucket.put(w.tx, n, slices.Concat(w.Head.Hash[:], f.Record())); err != nil {
		return err
	}
	w.mark(f)
	if err := w.keepDuty(f); err != nil {
		return err
	}
	if err := w.file(f); err != nil {
		return err
	}
	if f.Stay == uuid.Nil {
		return factsBucket.put(w.tx, f.ID[:], n)
	}
	earlier := w.folded[f.Stay].facts
	if earlier == nil && damage == nil {
		earlier, damage = factsAt(w.tx, row.Facts)
	}
	if damage != nil {
		return w.condemn(f, damage)
	}
	return w.refold(row, earlier, f)
}

func (w *writer) find(f fact.Fact) (known bool, row stayRow, damage error) {
	if folded, is := w.folded[f.Stay]; is {
		return slices.Contains(folded.row.IDs, f.ID), folded.row, nil
	}
	n, row, damage := find(w.tx, f)
	return n > 0, row, damage
}

// file keeps what a fact says of the whole lot.
func (w *writer) file(f fact.Fact) error {
	switch body := f.Body.(type) {
	case fact.Tariff:
		return w.keepTariff(body)
	case fact.Pass:
		return w.keepPass(f, body.ID)
	case fact.Booked:
		return w.keepBay(f, body)
	case fact.Blocked:
		return w.keepBlock(f)
	case fact.Held:
		return w.keepHold(f, body)
	case fact.Erased:
		return w.erase(body)
	case fact.Paid:
		return w.keepReference(f.Stay, body)
	}
	return nil
}

func (w *writer) mark(f fact.Fact) {
	own := f.Gate == w.gate
	// A fact of this gate's may be handed back after it was trimmed, and is then no news.
	if own && f.ClockTrusted && (!w.refilling || f.At.After(w.Trusted)) {
		w.Trusted = f.At
	}
	hadNoStay := false
	switch body := f.Body.(type) {
	case fact.Fire:
		if own && (!w.refilling || f.At.After(w.Fire.At)) {
			w.Fire = Fire{f.At, body}
		}
	case fact.Acknowledged:
		w.acknowledge(body)
	case fact.Counted:
		if !f.At.Before(w.Count.At) {
			w.Count = Count{f.At, body}
		}
	case fact.Exited:
		hadNoStay = body.NoEntry
	case fact.Entered:
		hadNoStay = body.Flat != nil || !body.Since.IsZero()
	}
	if hadNoStay && w.Count.Extra > 0 && f.At.After(w.Count.At) {
		w.Count.Extra--
	}
}

// condemn keeps the newest fact of a stay that cannot be refolded. To fail would
// fail every commit that the fact is retried with, and to go on without the
// damaged part could bill a driver twice, so the stay is left unreadable.
func (w *writer) condemn(newest fact.Fact, damage error) error {
	w.damage = damage
	if err := staysBucket.in(w.tx).Put(newest.Stay[:], []byte("condemned")); err != nil {
		return err
	}
	return factsBucket.put(w.tx, newest.ID[:], number(w.Head.N))
}

// refold brings a stay's rows up to date with its newest fact, which is at the head of the feed.
func (w *writer) refold(row stayRow, earlier []fact.Fact, newest fact.Fact) error {
	id := newest.Stay
	facts := slices.Concat(earlier, []fact.Fact{newest})
	before, after := row.Stay, stay.Fold(id, facts)
	if err := w.listUnsettled(after, facts); err != nil {
		return err
	}
	row = stayRow{Stay: after, Facts: append(row.Facts, w.Head.N), IDs: append(row.IDs, newest.ID)}
	w.folded[id] = folding{row, facts}
	if err := putJSON(w.tx, staysBucket, id[:], row); err != nil {
		return err
	}
	if err := w.recount(before, after); err != nil {
		return err
	}
	return w.reindex(before, after)
}
