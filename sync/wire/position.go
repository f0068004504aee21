package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Position is a place in a feed. The zero value is the start of every feed.
type Position struct {
	// N counts the facts up to here.
	N uint64 `json:"n"`
	// Hash covers their ids, in order. A store that was restored or rolled
	// back reuses numbers for other facts, and the hash shows that.
	Hash Hash `json:"hash,omitzero"`
}

// Hash is a feed's running hash. It is hexadecimal in JSON.
type Hash [16]byte

// Next returns the position after one more fact.
func (p Position) Next(id [16]byte) Position {
	sum := sha256.Sum256(append(p.Hash[:], id[:]...))
	return Position{N: p.N + 1, Hash: Hash(sum[:])}
}

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	if want := hex.EncodedLen(len(h)); len(text) != want {
		return fmt.Errorf("a hash has %d digits, not %d", want, len(text))
	}
	_, err := hex.Decode(h[:], text)
	return err
}
