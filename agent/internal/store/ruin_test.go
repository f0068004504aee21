package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/backup"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/sync/wire"
)

const erasedPlate = "ERASED1"

var prices = LotFile{Text: []byte("lot = 'central'"), Local: true}

// specimen is the files of a store that has been closed.
type specimen struct {
	bytes, lotCopy []byte
	pageSize       int
	records        []wire.Record
	// branches and leaves are pages in use.
	branches, leaves []int
}

func allRecords(t *testing.T, s *Store) []wire.Record {
	t.Helper()
	records, _, err := s.After(wire.Position{}, 1<<30)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func hasRecord(records []wire.Record, record []byte) bool {
	return slices.ContainsFunc(records, func(r wire.Record) bool { return bytes.Equal(r, record) })
}

// busyStore has had 60 cars, of which the first has been erased, and has a place in the cloud's feed.
func busyStore(t *testing.T) *Store {
	s := opened(t, about(0, "", 0, fact.Tariff{Rules: hourly}), about(1, erasedPlate, 0, entry), about(1, erasedPlate, 1, exit))
	for first := byte(2); first < 60; first += 20 {
		var facts []fact.Fact
		for id := first; id < first+20; id++ {
			p := plate.Plate(fmt.Sprintf("CAR%d", id))
			facts = append(facts, about(id, p, 1, entry), about(id, p, 2, cash))
		}
		commit(t, s, facts...)
	}
	erasure := about(0, "", 3, fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{{1}}})
	err := s.Commit(Batch{Facts: []fact.Fact{erasure}, LotFile: &prices, Cloud: &wire.Position{N: 7}, Neighbour: &Neighbour{"south", wire.Position{N: 9}}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func specimenOf(t *testing.T, s *Store) specimen {
	sp := specimen{records: allRecords(t, s), pageSize: s.pageSize}
	listPages := func(tx *bolt.Tx) error {
		for id := 2; must(tx.Page(id)) != nil; id++ {
			switch page := must(tx.Page(id)); page.Type {
			case "branch":
				sp.branches = append(sp.branches, id)
			case "leaf":
				sp.leaves = append(sp.leaves, id)
			}
		}
		return nil
	}
	if err := errors.Join(s.db.View(listPages), s.Close()); err != nil {
		t.Fatal(err)
	}
	sp.bytes, sp.lotCopy = must(os.ReadFile(s.path)), must(os.ReadFile(s.path+lotSuffix))
	return sp
}

func (sp specimen) page(file []byte, id int) []byte { return file[id*sp.pageSize:][:sp.pageSize] }

// place writes a damaged copy into a directory of its own.
func (sp specimen) place(t *testing.T, file []byte) opener {
	o := openerFor(t.TempDir(), "north")
	if err := errors.Join(os.WriteFile(o.path, file, 0o600), os.WriteFile(o.path+lotSuffix, sp.lotCopy, 0o600)); err != nil {
		t.Fatal(err)
	}
	return o
}

func (sp specimen) withoutMetas() []byte {
	file := bytes.Clone(sp.bytes)
	clear(file[:2*sp.pageSize])
	return file
}

func openedBy(t *testing.T, o opener) *Store {
	t.Helper()
	s, err := o.open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.release() }) // The test may have closed it.
	return s
}

func (o opener) ruins() []string { return backup.Series(o.path + ruinedSuffix).Paths() }

func (sp specimen) harms() map[string]func(*rand.Rand, []byte) []byte {
	oneOf := func(r *rand.Rand, file []byte, ids []int) []byte { return sp.page(file, ids[r.IntN(len(ids))]) }
	used, pages := slices.Concat(sp.branches, sp.leaves), slices.Max(sp.leaves)+1
	inPlace := func(harm func(*rand.Rand, []byte)) func(*rand.Rand, []byte) []byte {
		return func(r *rand.Rand, file []byte) []byte { harm(r, file); return file }
	}
	return map[string]func(*rand.Rand, []byte) []byte{
		"emptied or nearly": func(r *rand.Rand, file []byte) []byte { return file[:r.IntN(3)*r.IntN(sp.pageSize)] },
		"truncated":         func(r *rand.Rand, file []byte) []byte { return file[:r.IntN(pages*sp.pageSize)] },
		"a meta page":       inPlace(func(r *rand.Rand, file []byte) { sp.page(file, r.IntN(2))[16+r.IntN(64)] ^= 1 << r.IntN(8) }),
		"zeroed pages": inPlace(func(r *rand.Rand, file []byte) {
			for range 1 + r.IntN(6) {
				clear(sp.page(file, r.IntN(pages)))
			}
		}),
		"a flipped header": inPlace(func(r *rand.Rand, file []byte) { oneOf(r, file, used)[r.IntN(48)] ^= 1 << r.IntN(8) }),
		"flipped bytes": inPlace(func(r *rand.Rand, file []byte) {
			for range 1 + r.IntN(40) {
				file[r.IntN(pages*sp.pageSize)] ^= byte(1 + r.IntN(255))
			}
		}),
		"a page of noise": inPlace(func(r *rand.Rand, file []byte) {
			for page, i := oneOf(r, file, used), r.IntN(17); i < len(page); i++ {
				page[i] = byte(r.Uint32())
			}
		}),
		"a page in another's place": inPlace(func(r *rand.Rand, file []byte) { copy(oneOf(r, file, used)[8:], oneOf(r, file, used)[8:]) }),
		"a cycle": inPlace(func(r *rand.Rand, file []byte) {
			page := oneOf(r, file, sp.branches)
			copy(page[24+16*r.IntN(int(binary.NativeEndian.Uint16(page[10:]))):], page[:8])
		}),
	}
}

func TestNoDamageStopsAStoreOrPassesUnnoticed(t *testing.T) {
	t.Parallel()
	busy := busyStore(t)
	if err := busy.Scrub(t.Context()); err != nil {
		t.Fatal(err)
	}
	sp := specimenOf(t, busy)
	for name, harm := range sp.harms() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(ruinSeeds) {
				sp.checkRecovery(t, seed, harm(rand.New(rand.NewPCG(seed, 7)), bytes.Clone(sp.bytes)))
			}
		})
	}
}

const ruinSeeds = 6

func (sp specimen) checkRecovery(t *testing.T, seed uint64, damaged []byte) {
	o := sp.place(t, damaged)
	// Half the seeds play a store that is too large to be read before the gate starts.
	if seed%2 == 1 {
		o.inspectUpTo = 0
	}
	s := openedBy(t, o)
	if s.unread.Load() && s.patrol(t.Context()) != nil {
		s.Close()
		s = openedBy(t, o)
	}
	saved, tally := allRecords(t, s), s.Tally()
	for _, record := range saved {
		if !hasRecord(sp.records, record) {
			t.Fatalf("seed %d: there was no such record as %s", seed, record)
		}
	}
	for _, record := range sp.records {
		at := bytes.Index(sp.bytes, record)
		from, to := at-recordAt, at+len(record)
		if whole := to <= len(damaged) && bytes.Equal(damaged[from:to], sp.bytes[from:to]); whole && !hasRecord(saved, record) {
			t.Fatalf("seed %d: a record that was whole is lost: %s (%+v)", seed, record, tally.Rebuild)
		}
	}
	if lot := must(s.LotFile()); !bytes.Equal(lot.Text, prices.Text) || !lot.Local {
		t.Fatalf("seed %d: the lot file is %+v", seed, lot)
	}
	if ruins := o.ruins(); tally.Rebuild.ID == uuid.Nil {
		if len(saved) != len(sp.records) || len(ruins) > 0 || tally.Inside != 60 {
			t.Fatalf("seed %d: no alarm, with %d of %d facts and %d cars", seed, len(saved), len(sp.records), tally.Inside)
		}
	} else if len(ruins) != 1 || !bytes.Equal(must(os.ReadFile(ruins[0])), damaged) {
		t.Fatalf("seed %d: the damaged file is not kept as it was, in %q", seed, ruins)
	} else if tally.Cloud.N+must(s.NeighbourPosition("south")).N+tally.Confirmed > 0 {
		t.Fatalf("seed %d: a position has been kept", seed)
	}
	commit(t, s, about(200, "NEXT1", 9, entry))
	s.Close()
	if again := openedBy(t, o); again.Tally().Rebuild != tally.Rebuild || must(again.Latest("NEXT1")) == nil {
		t.Fatalf("seed %d: after another start, the alarm is %+v and not %+v", seed, again.Tally().Rebuild, tally.Rebuild)
	}
}

func TestAFileWithNoMetaPageGivesUpEveryFactAndNoErasedPlate(t *testing.T) {
	t.Parallel()
	sp := specimenOf(t, busyStore(t))
	if !bytes.Contains(sp.bytes, []byte(erasedPlate)) {
		t.Fatal("no free page has the plate, so this would prove nothing")
	}
	blanked, erasure := []byte(sp.records[1]), []byte(sp.records[len(sp.records)-1])
	for name, lost := range map[string][][]byte{"nothing else": nil, "the blanked copy": {blanked}, "the erasure": {erasure}, "both": {blanked, erasure}} {
		file := sp.withoutMetas()
		for _, record := range lost {
			file = bytes.ReplaceAll(file, record, make([]byte, len(record)))
		}
		s := openedBy(t, sp.place(t, file))
		if bytes.Contains(must(os.ReadFile(s.path)), []byte(erasedPlate)) {
			t.Errorf("%s lost: the plate is back", name)
		}
		// With the same facts in the same order, the cloud's position still holds.
		if saved := allRecords(t, s); lost == nil && !slices.EqualFunc(saved, sp.records, func(a, b wire.Record) bool { return bytes.Equal(a, b) }) {
			t.Errorf("%d of %d facts are saved", len(saved), len(sp.records))
		}
	}
}

func TestAnExpiredPlateDoesNotComeBackFromAFreedPage(t *testing.T) {
	t.Parallel()
	s := busyStore(t)
	commit(t, s, about(2, "CAR2", 4, exit))
	end := s.Tally().Head.N
	if err := s.Commit(Batch{Aging: &Aging{Calendar: retention.Calendar{Swept: end}, Sweep: retention.Sweep{To: end, Horizons: retention.Horizons{Over: end}}}}); err != nil {
		t.Fatal(err)
	}
	sp := specimenOf(t, s)
	file := bytes.ReplaceAll(sp.withoutMetas(), sp.records[3], make([]byte, len(sp.records[3])))
	if !bytes.Contains(file, []byte(`"CAR2"`)) || bytes.Contains(sp.records[3], []byte("CAR2")) {
		t.Fatal("the plate is not on a free page alone, so this would prove nothing")
	}
	s = openedBy(t, sp.place(t, file))
	if must(s.Latest("CAR2")) != nil || must(s.Stay(uuid.UUID{2})).Entry == nil || must(s.Latest("CAR3")) == nil {
		t.Error("the car that left has its plate or lacks its entry, or one that is inside has lost its plate")
	}
}

func TestACrashAtAnyStepOfARebuildIsFinishedByTheNextStart(t *testing.T) {
	t.Parallel()
	sp := specimenOf(t, busyStore(t))
	for step, leave := range map[string]func(path string) error{
		"half a draft": func(path string) error { return os.WriteFile(path+draftSuffix, sp.bytes[:9000], 0o600) },
		"set aside and not yet replaced": func(path string) error {
			return errors.Join(os.WriteFile(path+draftSuffix, sp.bytes, 0o600), os.Link(path, path+ruinedSuffix+"1"))
		},
	} {
		o := sp.place(t, sp.withoutMetas())
		if err := leave(o.path); err != nil {
			t.Fatal(err)
		}
		if rebuild := openedBy(t, o).Tally().Rebuild; rebuild.Saved != uint64(len(sp.records)) || len(o.ruins()) != 1 {
			t.Errorf("%s: got %+v and %q", step, rebuild, o.ruins())
		}
	}
}

func TestOnlyTheLatestRuinsAreKeptAndEachNeedsItsOwnAcknowledgement(t *testing.T) {
	t.Parallel()
	o := openerFor(t.TempDir(), "north")
	earlier := ids.New()
	for range maxRuins + 1 {
		if err := errors.Join(os.RemoveAll(o.path), os.WriteFile(o.path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		s := openedBy(t, o)
		commit(t, s, about(0, "", 0, fact.Acknowledged{Rebuild: earlier}), about(0, "", 0, fact.Acknowledged{Lane: "in"}))
		if earlier = s.Tally().Rebuild.ID; earlier == uuid.Nil {
			t.Fatal("another acknowledgement has ended the alarm")
		}
		s.Close()
	}
	s := openedBy(t, o)
	commit(t, s, about(0, "", 0, fact.Acknowledged{Rebuild: earlier}))
	if ruins := o.ruins(); len(ruins) != maxRuins || filepath.Base(ruins[0]) != "gate.db.ruined-2" || reopened(t, s).Tally().Rebuild.ID != uuid.Nil {
		t.Errorf("got %q, or the alarm stands", ruins)
	}
}

func TestAStoreThatIsNotOursToMendIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := busyStore(t)
	tamper(t, s, func(tx *bolt.Tx) error {
		_, err := feedBucket.in(tx).CreateBucket([]byte("of a later version"))
		return errors.Join(err, metaBucket.put(tx, formatKey, number(format+1)))
	})
	sp := specimen{pageSize: s.pageSize, bytes: must(os.ReadFile(s.path))}
	// Root can read any file, but nobody can follow a link that leads to itself.
	unreadable := openerFor(t.TempDir(), "north")
	if err := os.Symlink(FileName, unreadable.path); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		opener
		want string
	}{
		{openerFor(filepath.Dir(s.path), "north"), "another boomgate is using it"},
		{sp.place(t, sp.bytes), "install a later boomgate"},
		{sp.place(t, sp.withoutMetas()), "install a later boomgate"},
		{unreadable, "too many levels of symbolic links"},
	} {
		if _, err := c.open(); err == nil || !strings.Contains(err.Error(), c.want) || len(c.ruins()) > 0 {
			t.Errorf("got %v and %q, want %q", err, c.ruins(), c.want)
		}
	}
}

func TestAStoreThatHasVanishedIsNoFirstStart(t *testing.T) {
	t.Parallel()
	o := specimenOf(t, busyStore(t)).place(t, nil)
	if err := os.Remove(o.path); err != nil {
		t.Fatal(err)
	}
	s := openedBy(t, o)
	if rebuild, lot := s.Tally().Rebuild, must(s.LotFile()); rebuild.Why != "the file was missing" || !bytes.Equal(lot.Text, prices.Text) {
		t.Errorf("the rebuild is %+v, and the lot file %q", rebuild, lot.Text)
	}
}
