package fact

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const (
	KindErased Kind = "erased"
	KindWiped  Kind = "wiped"
)

// Erased tells every store to blank facts, whether it has them yet or not. It names them only by id.
type Erased struct {
	// Erasure is the request, which may take several such facts.
	Erasure uuid.UUID `json:"erasure"`
	// Stays lose their pictures, and all their facts are blanked wholly. So are Facts.
	Stays []uuid.UUID `json:"stays,omitempty"`
	Facts []Ref       `json:"facts,omitempty"`
	// Remarks are facts about another car, which keep its plate.
	Remarks []Ref `json:"remarks,omitempty"`
}

// Ref finds a fact in any store.
type Ref struct {
	ID   uuid.UUID `json:"id"`
	Stay uuid.UUID `json:"stay,omitzero"`
}

func (f Fact) Ref() Ref { return Ref{f.ID, f.Stay} }

// Wiped is a gate's word that it has carried out an Erased: in its store, its store's free pages and its pictures.
type Wiped struct {
	Of uuid.UUID `json:"of"`
}

func (Erased) Kind() Kind { return KindErased }
func (Wiped) Kind() Kind  { return KindWiped }

func (Wiped) check(Header) error { return nil }

func (e Erased) check(Header) error {
	// The nil stay is that of every fact that has none.
	if e.Erasure == uuid.Nil || slices.Contains(e.Stays, uuid.Nil) {
		return errors.New("it names no erasure, or no stay")
	}
	return nil
}

// Depth is how much of a fact's Personal is blanked. Each includes those before it, and none touches By.
type Depth byte

const (
	Untouched Depth = iota
	// Remarks are the camera's read and the note.
	Remarks
	Wholly
)

// Depths gives the depth for the id of each stay and fact that is named.
func (e Erased) Depths() map[uuid.UUID]Depth {
	depths := map[uuid.UUID]Depth{}
	for _, ref := range e.Remarks {
		depths[ref.ID] = Remarks
	}
	for _, ref := range e.Facts {
		depths[ref.ID] = Wholly
	}
	for _, id := range e.Stays {
		depths[id] = Wholly
	}
	return depths
}

// Targets lists what is named. A whole stay has no fact's id.
func (e Erased) Targets() []Ref {
	refs := slices.Concat(e.Facts, e.Remarks)
	for _, id := range e.Stays {
		refs = append(refs, Ref{Stay: id})
	}
	return refs
}

var blankedKeys = map[Depth][]string{Remarks: {"read", "note"}, Wholly: {"read", "note", "plate", "plates", "holder", "mark"}}

// Holds reports whether blanking to a depth would take anything away.
func (p Personal) Holds(depth Depth) bool {
	return depth >= Remarks && p.Read+p.Note != "" || depth >= Wholly && (p.Plate != "" || p.Holder != "" || len(p.Plates) > 0)
}

// Blank returns the fact without what identifies a driver. Its id and seal hold, and fields from later versions are kept.
func (f Fact) Blank(depth Depth) (Fact, error) {
	if !f.Personal.Holds(depth) {
		return f, nil
	}
	record, err := BlankRecord(f.record, depth)
	if err != nil {
		return f, err
	}
	return Decode(record)
}

// BlankRecord is Blank for a record that need not be a usable fact.
func BlankRecord(record []byte, depth Depth) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(record, &fields); err != nil {
		return nil, err
	}
	// Decode reads a key in any case.
	for name, value := range fields {
		if !strings.EqualFold(name, "personal") {
			continue
		}
		var personal map[string]json.RawMessage
		err := json.Unmarshal(value, &personal)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(personal, func(key string, _ json.RawMessage) bool {
			return slices.ContainsFunc(blankedKeys[depth], func(blanked string) bool { return strings.EqualFold(key, blanked) })
		})
		if fields[name], err = verbatim(personal); err != nil {
			return nil, err
		}
	}
	return verbatim(fields)
}

// verbatim escapes nothing anew, since the seal covers the body's very bytes.
func verbatim(fields map[string]json.RawMessage) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(fields)
	return bytes.TrimSpace(encoded.Bytes()), err
}
