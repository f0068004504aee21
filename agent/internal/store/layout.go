package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

// format is raised by any change that an earlier version could not work with, here or in the files that are named after the store.
const format = 1

// This is the catalogue of all that is stored. Every value starts with a
// CRC-32C of its bucket, its key and the rest of it, since bbolt checks only its own meta pages.
type bucket string

const (
	// metaBucket holds formatKey, marksKey, each tariffKey, each neighbourPrefix key and each holdKey.
	metaBucket bucket = "meta"
	// agesBucket holds calendarKey, coveredKey and oldKey. They are large, and in metaBucket every car's commit would write them.
	agesBucket bucket = "ages"
	// unsettledBucket has a key for each stay that is neither closed nor inside.
	unsettledBucket bucket = "unsettled"
	// lotBucket holds lotKey.
	lotBucket bucket = "lot"
	// feedBucket maps a feed number to the running hash and the fact's record. Trimming leaves gaps, and
	// the hash alone where a position must be kept.
	feedBucket bucket = "feed"
	// factsBucket maps a fact's id to its feed number, for facts of no stay or a damaged
	// one. The others are listed in their stay's row, which spares a car's commit one tree.
	factsBucket bucket = "facts"
	// staysBucket maps a stay's id to a stayRow.
	staysBucket bucket = "stays"
	// platesBucket maps a plateKey to the stay's listing. It leaves out unlisted stays.
	platesBucket bucket = "plates"
	// lateBucket has the latest few entries of platesBucket, and overrules it.
	lateBucket bucket = "late"
	// tariffsBucket maps a tariff's hash to its rules.
	tariffsBucket bucket = "tariffs"
	// asideBucket maps the SHA-256 of an unusable record to an Aside.
	asideBucket bucket = "aside"
	// passesBucket maps a pass's id to the feed number of the fact in force. Its sequence counts them.
	passesBucket bucket = "passes"
	// holdingsBucket has a key for each plate of each pass: the plate, a zero byte and the pass's id.
	holdingsBucket bucket = "holdings"
	// blocksBucket maps a plate that is or was blocked to the feed number of the fact in force.
	blocksBucket bucket = "blocks"
	// bookedBucket maps the bookedKey of each booked fact that has a plate to its retention.Lead.
	bookedBucket bucket = "booked"
	// endsBucket has the endKey of each booked fact.
	endsBucket bucket = "ends"
	// runsBucket maps the last feed number of each run of passes, bookings and blocked plates to its first.
	runsBucket bucket = "runs"
	// offersBucket has a key for each validation of each stay: the offer, a zero byte, when, and the stay's id.
	offersBucket bucket = "offers"
	// referencesBucket maps the reference of a pay station's payment to its stay's id.
	referencesBucket bucket = "references"
	// shiftsBucket has the feed number of each fact that opened or closed a shift at this gate.
	shiftsBucket bucket = "shifts"
	// dutiesBucket has the feed number of each other fact of this gate's that its shift reports need.
	dutiesBucket bucket = "duties"
	// erasedBucket maps the id of an erased stay or fact to its fact.Depth, for what arrives later.
	erasedBucket bucket = "erased"
	// unwipedBucket has a key for the feed number of each erasure whose pictures and free pages are yet to be dealt with.
	unwipedBucket bucket = "unwiped"
)

var buckets = []bucket{
	metaBucket, lotBucket, feedBucket, factsBucket, staysBucket, platesBucket, lateBucket, tariffsBucket, asideBucket,
	passesBucket, holdingsBucket, blocksBucket, runsBucket, offersBucket, referencesBucket, shiftsBucket, dutiesBucket, erasedBucket, unwipedBucket,
	agesBucket, unsettledBucket, bookedBucket, endsBucket,
}

var (
	formatKey = []byte("format")
	marksKey  = []byte("marks")
	lotKey    = []byte("file")
	// calendarKey holds a retention.Calendar.
	calendarKey = []byte("calendar")
)

// Marks is the store's bookkeeping.
type Marks struct {
	// Cloud is how much of the cloud's feed is stored here.
	Cloud wire.Position `json:"cloud"`
	// Confirmed is how many facts of this store's feed the cloud holds.
	Confirmed uint64 `json:"confirmed"`
	// Trusted is the time of the last fact that this gate wrote by a trusted clock.
	Trusted time.Time `json:"trusted,omitzero"`
	// SetAside is when a record was last set aside, and Why the reason.
	SetAside time.Time `json:"set_aside,omitzero"`
	Why      string    `json:"why,omitempty"`
	// Count is the lot's latest, less the cars with no stay that have left since.
	Count Count `json:"count,omitzero"`
	// Fire is the last change of this gate's fire input.
	Fire Fire `json:"fire,omitzero"`
	// Rebuild stands from when the store was rebuilt until staff acknowledge that.
	Rebuild Rebuild `json:"rebuild,omitzero"`
}

type Count struct {
	At time.Time `json:"at"`
	fact.Counted
}

type Fire struct {
	At time.Time `json:"at"`
	fact.Fire
}

// LotFile is the last good lot file.
type LotFile struct {
	Text []byte `json:"text"`
	// Local says that it came from the gate's own disk rather than over MQTT.
	Local bool `json:"local"`
}

// Aside is a record from a neighbour that cannot be used.
type Aside struct {
	At     time.Time `json:"at"`
	Why    string    `json:"why"`
	Record []byte    `json:"record"`
}

type stayRow struct {
	Stay stay.Stay `json:"stay"`
	// Facts holds the feed numbers of the stay's facts, and IDs their ids in the same order.
	Facts []uint64    `json:"facts"`
	IDs   []uuid.UUID `json:"ids"`
}

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

// plateKey is the plate, a zero byte, when the stay began and its id, so a plate's last key is its latest stay.
type plateKey []byte

const plateKeyTail = 8 + len(uuid.UUID{})

func platePrefix(p plate.Plate) []byte { return append([]byte(p), 0) }

func plateKeyOf(s stay.Stay) plateKey {
	return append(binary.BigEndian.AppendUint64(platePrefix(s.Plate), uint64(s.Began().UnixNano())), s.ID[:]...)
}

func (k plateKey) plate() []byte   { return k[:len(k)-plateKeyTail-1] }
func (k plateKey) order() []byte   { return k[len(k)-plateKeyTail:] }
func (k plateKey) stay() uuid.UUID { return uuid.UUID(k[len(k)-len(uuid.UUID{}):]) }

// ErrDamaged marks a record that is not what was written.
var ErrDamaged = errors.New("the store is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (b bucket) checksum(key, value []byte) []byte {
	sum := crc32.Update(crc32.Checksum([]byte(b), castagnoli), castagnoli, key)
	return binary.BigEndian.AppendUint32(nil, crc32.Update(sum, castagnoli, value))
}

func (b bucket) in(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(b)) }

func (b bucket) put(tx *bolt.Tx, key, value []byte) error {
	return b.in(tx).Put(key, append(b.checksum(key, value), value...))
}

// get returns nil for a missing key. The value dies with the transaction.
func (b bucket) get(tx *bolt.Tx, key []byte) ([]byte, error) {
	stored := b.in(tx).Get(key)
	if stored == nil {
		return nil, nil
	}
	return b.verify(key, stored)
}

func (b bucket) verify(key, stored []byte) ([]byte, error) {
	if len(stored) < crc32.Size || !bytes.Equal(stored[:crc32.Size], b.checksum(key, stored[crc32.Size:])) {
		return nil, fmt.Errorf("%w: a record in %s fails its checksum", ErrDamaged, b)
	}
	return stored[crc32.Size:], nil
}

func putJSON[T Marks | retention.Calendar | LotFile | Aside | stayRow](tx *bolt.Tx, b bucket, key []byte, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.put(tx, key, encoded)
}

// getJSON returns the zero value for a missing key.
func getJSON[T Marks | retention.Calendar | LotFile | stayRow](tx *bolt.Tx, b bucket, key []byte) (value T, err error) {
	encoded, err := b.get(tx, key)
	if encoded != nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}
