package wire

import (
	"bytes"
	"slices"

	"github.com/google/uuid"
)

// MaxDigests is the most that a [Have] may list. A receiver ignores any more.
const MaxDigests = 64

// Digest sums up the records that a store holds of one group, which is a stay.
type Digest struct {
	Group uuid.UUID `json:"group"`
	// Hash is that of a feed which holds just those records, in the order of their ids.
	Hash Hash `json:"hash"`
}

// DigestOf takes the ids of a group's records in any order.
func DigestOf(group uuid.UUID, ids []uuid.UUID) Digest {
	var end Position
	for _, id := range slices.SortedFunc(slices.Values(ids), func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) }) {
		end = end.Next(id)
	}
	return Digest{Group: group, Hash: end.Hash}
}
