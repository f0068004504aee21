package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/boltfile"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/sync/wire"
)

// A key and its value lie end to end in the file, so a record can be found by its shape
// and proved by its checksum, whatever has become of the pages around it.
const (
	numberSize = 8
	// recordAt is how far a fact's record is from the start of its key in the feed.
	recordAt = numberSize + crc32.Size + len(wire.Hash{})
	// stride is how much of the file is searched at once, and sector how little can be unreadable. No page is smaller.
	stride, sector = 4 << 20, 4096
)

// remains are what a damaged store still holds.
type remains struct {
	damage error
	// file is nil if there is none.
	file  io.ReaderAt
	facts map[uuid.UUID]relic
	// erased are the marks that erasures have left, which may outlive their facts.
	erased map[uuid.UUID]fact.Depth
	// swept is how far into the feed retention had come.
	swept uint64
	// exits has the feed number of each stay's exit.
	exits   map[uuid.UUID]uint64
	lotFile *LotFile
	format  uint64
}

// relic is where a fact's record lies.
type relic struct {
	n      uint64
	offset int64
	size   int
	// live says that it is surely the latest copy, and not one on a page that has been freed.
	live bool
}

func salvage(file io.ReaderAt, size int64, survey *boltfile.Survey, damage error) (*remains, error) {
	r := &remains{damage: damage, file: file, facts: map[uuid.UUID]relic{}, erased: map[uuid.UUID]fact.Depth{}, exits: map[uuid.UUID]uint64{}}
	buffer := make([]byte, min(size, int64(stride+recordAt+fact.MaxSize)))
	for from := int64(0); from < size; from += stride {
		window := buffer[:min(size-from, int64(len(buffer)))]
		readAround(file, window, from)
		for first := 0; first < min(len(window), stride); first += sector {
			use := survey.UseAt(from + int64(first))
			for i := first; use != boltfile.Free && i < min(first+sector, len(window)); i++ {
				r.consider(window[i:], from+int64(i), use == boltfile.Live)
			}
		}
	}
	if r.format > format {
		return nil, otherFormat(r.format)
	}
	return r, nil
}

// readAround gives zeros for the sectors that cannot be read.
func readAround(file io.ReaderAt, into []byte, from int64) {
	if _, err := file.ReadAt(into, from); err == nil {
		return
	}
	for part := range slices.Chunk(into, sector) {
		n, _ := file.ReadAt(part, from)
		clear(part[n:])
		from += sector
	}
}

// consider notes the record whose key begins b, if one does.
func (r *remains) consider(b []byte, offset int64, live bool) {
	const idSize = len(uuid.UUID{})
	if len(b) > recordAt && b[recordAt] == '{' && b[0]|b[1]|b[2] == 0 {
		r.considerFact(b, offset, live)
	}
	if len(b) > idSize+crc32.Size {
		if depth := fact.Depth(b[idSize+crc32.Size]); (depth == fact.Remarks || depth == fact.Wholly) && proved(erasedBucket, b, idSize, 1) != nil {
			r.erased[uuid.UUID(b)] = max(depth, r.erased[uuid.UUID(b)])
		}
	}
	switch {
	case b[0] == 0:
	case bytes.HasPrefix(b, formatKey):
		if value := proved(metaBucket, b, len(formatKey), numberSize); value != nil {
			r.format = max(r.format, binary.BigEndian.Uint64(value))
		}
	case bytes.HasPrefix(b, calendarKey):
		if calendar := provedJSON[retention.Calendar](agesBucket, b, calendarKey); calendar != nil {
			r.swept = max(r.swept, calendar.Swept)
		}
	case live && bytes.HasPrefix(b, lotKey):
		r.lotFile = cmp.Or(provedJSON[LotFile](lotBucket, b, lotKey), r.lotFile)
	}
}

func (r *remains) considerFact(b []byte, offset int64, live bool) {
	// The rest is decoded when the fact is fetched.
	var f struct {
		ID, Stay uuid.UUID
		Kind     fact.Kind
	}
	decoder := json.NewDecoder(bytes.NewReader(b[recordAt:]))
	err := decoder.Decode(&f)
	size := int(decoder.InputOffset())
	if err != nil || proved(feedBucket, b, numberSize, len(wire.Hash{})+size) == nil {
		return
	}
	found := relic{n: binary.BigEndian.Uint64(b), offset: offset + int64(recordAt), size: size, live: live}
	// Copies of a fact differ only by blanking, so the shortest is the latest.
	if other, seen := r.facts[f.ID]; !seen || size < other.size || size == other.size && live {
		r.facts[f.ID] = found
	}
	if f.Kind == fact.KindExited {
		r.exits[f.Stay] = max(r.exits[f.Stay], found.n)
	}
}

// proved returns the value of a record that begins b, or nil if its checksum does not hold.
func proved(in bucket, b []byte, keySize, valueSize int) []byte {
	if len(b) < keySize+crc32.Size+valueSize {
		return nil
	}
	key, value := b[:keySize], b[keySize+crc32.Size:][:valueSize]
	if !bytes.Equal(b[keySize:][:crc32.Size], in.checksum(key, value)) {
		return nil
	}
	return value
}

func provedJSON[T retention.Calendar | LotFile](in bucket, b, key []byte) *T {
	var value T
	if at := len(key) + crc32.Size; len(b) <= at || json.Unmarshal(proved(in, b, len(key), jsonSize(b[at:])), &value) != nil {
		return nil
	}
	return &value
}

// jsonSize is the length of the value that begins b, or 0.
func jsonSize(b []byte) int {
	var value json.RawMessage
	_ = json.NewDecoder(bytes.NewReader(b)).Decode(&value) // It stays empty.
	return len(value)
}

// inOrder gives the facts in the order of the feed, some at a time. The next are read while the last are being stored.
func (r *remains) inOrder(atOnce int) iter.Seq[[]fact.Fact] {
	return func(yield func([]fact.Fact) bool) {
		relics := slices.SortedFunc(maps.Values(r.facts), func(a, b relic) int {
			return cmp.Or(cmp.Compare(a.n, b.n), cmp.Compare(a.offset, b.offset))
		})
		var last []fact.Fact
		for some := range slices.Chunk(relics, atOnce) {
			next := make(chan []fact.Fact)
			go func() { next <- r.fetchAll(some) }()
			more := yield(last)
			if last = <-next; !more {
				return
			}
		}
		yield(last)
	}
}

// fetchAll leaves out what can no longer be read.
func (r *remains) fetchAll(relics []relic) (facts []fact.Fact) {
	for _, at := range relics {
		if f, err := r.fetch(at); err == nil {
			facts = append(facts, f)
		}
	}
	return facts
}

func (r *remains) fetch(at relic) (fact.Fact, error) {
	b := make([]byte, recordAt+at.size)
	// A failing card need not give the same bytes twice.
	if _, err := r.file.ReadAt(b, at.offset-int64(recordAt)); err != nil || proved(feedBucket, b, numberSize, len(wire.Hash{})+at.size) == nil {
		return fact.Fact{}, cmp.Or(err, ErrDamaged)
	}
	f, err := fact.Decode(b[recordAt:])
	if err != nil || at.live || at.n > r.swept {
		return f, err
	}
	// This may be a copy from before retention blanked it.
	if exit, ended := r.exits[f.Stay]; ended && exit <= r.swept || f.Stay == uuid.Nil && retention.Lapses(f) {
		return f.Blank(fact.Wholly)
	}
	return f, nil
}
