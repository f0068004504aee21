// Package fact defines the immutable records that gates and the cloud exchange.
package fact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// MaxSize is the most bytes that an encoded fact may have.
const MaxSize = 64 << 10

// Header says which fact this is, and where and when it happened.
type Header struct {
	ID uuid.UUID `json:"id"`
	// Lot is empty where a gate wrote the fact before its first lot file came.
	Lot  string    `json:"lot,omitempty"`
	Stay uuid.UUID `json:"stay,omitzero"`
	At   time.Time `json:"at"`
	// Gate is empty for what happened in the cloud.
	Gate         string `json:"gate,omitempty"`
	ClockTrusted bool   `json:"clock_trusted"`
}

// Personal is what identifies a driver or a car. It sits apart from the rest,
// and outside the seal, so that it can be blanked.
type Personal struct {
	Plate plate.Plate `json:"plate,omitempty"`
	// Read is the camera's spelling, where that differs from Plate.
	Read string `json:"read,omitempty"`
	// Note is what staff typed.
	Note string `json:"note,omitempty"`
	// By names the person who did it, at a booth or from the console.
	By string `json:"by,omitempty"`
	// Plates and Holder are those of a pass.
	Plates []plate.Plate `json:"plates,omitempty"`
	Holder string        `json:"holder,omitempty"`
	// Mark is the cloud's seal on the cars of a pass or a block. It is blanked with them, since a plate could be guessed from it.
	Mark string `json:"mark,omitempty"`
}

// Fact is one thing that happened. Make one with New or Decode, and do not change it.
type Fact struct {
	Header
	Body     Body
	Personal Personal

	body   json.RawMessage
	seal   []byte
	record json.RawMessage
}

type envelope struct {
	Header
	Kind     Kind            `json:"kind"`
	Body     json.RawMessage `json:"body"`
	Personal Personal        `json:"personal,omitzero"`
	Seal     []byte          `json:"seal,omitempty"`
}

// New makes a fact. It fails for one that a neighbour would refuse.
func New(header Header, body Body, personal Personal) (Fact, error) {
	header.At = header.At.UTC()
	encoded, err := json.Marshal(body)
	if err != nil {
		return Fact{}, err
	}
	return Fact{Header: header, Body: body, Personal: personal, body: encoded}.encode()
}

func (f Fact) encode() (Fact, error) {
	var err error
	f.record, err = json.Marshal(envelope{f.Header, f.Body.Kind(), f.body, f.Personal, f.seal})
	if err != nil {
		return Fact{}, err
	}
	return f, f.check()
}

// Record returns the fact as its writer encoded it. Stores keep and pass on
// these bytes, so kinds and fields from later versions are never lost.
func (f Fact) Record() json.RawMessage { return f.record }

// Decode reads a record. A kind that this version does not know is no error.
func Decode(record []byte) (Fact, error) {
	if !utf8.Valid(record) {
		return Fact{}, errors.New("it is not UTF-8")
	}
	var e envelope
	if err := json.Unmarshal(record, &e); err != nil {
		return Fact{}, fmt.Errorf("it is malformed: %w", err)
	}
	body, err := decodeBody(e.Kind, e.Body)
	if err != nil {
		return Fact{}, fmt.Errorf("its body is malformed: %w", err)
	}
	f := Fact{Header: e.Header, Body: body, Personal: e.Personal, body: e.Body, seal: e.Seal, record: bytes.Clone(record)}
	return f, f.check()
}

func (f Fact) check() error {
	switch {
	case len(f.record) > MaxSize:
		return fmt.Errorf("it is over the limit of %d KiB", MaxSize>>10)
	case f.ID == uuid.Nil:
		return errors.New("it has no id")
	case !storable(f.At):
		return errors.New("its time is missing or out of range")
	case config.CheckID(string(f.Body.Kind())) != nil:
		return errors.New("its kind is missing or malformed")
	case f.Gate != "" && config.CheckID(f.Gate) != nil:
		return errors.New("its gate is malformed")
	}
	if p := f.Personal.Plate; p != "" && malformed(p) || slices.ContainsFunc(f.Personal.Plates, malformed) {
		return errors.New("its plate is malformed")
	}
	return f.Body.check(f.Header)
}

func malformed(p plate.Plate) bool {
	_, err := plate.Parse(string(p))
	return err != nil || bytes.IndexByte([]byte(p), 0) >= 0
}

// storable reports whether an instant fits the stores, which keep nanoseconds since 1970.
func storable(t time.Time) bool { return t.Year() >= 1970 && t.Year() < 2262 }

// CheckLot reports whether the fact may enter a lot's feed.
func (f Fact) CheckLot(lot string) error {
	if f.Lot != "" && lot != "" && f.Lot != lot {
		return fmt.Errorf("it belongs to lot %.70q, not to %q", f.Lot, lot)
	}
	return nil
}

// Urgent reports whether a driver may be waiting for the fact, so that it
// should also go ahead of the feed.
func (f Fact) Urgent() bool {
	if booked, is := f.Body.(Booked); is {
		return booked.imminent(f.At)
	}
	kind := f.Body.Kind()
	return kind == KindPaid || kind == KindValidated || kind == KindWaived || kind == KindExtended || kind == KindWaiting
}
