package cluster

import (
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
)

// roll is who was there when a replica last asked.
type roll struct {
	number, size int
	// others are the numbers of the other replicas that have their broker, in order.
	others         []int
	leads, follows bool
	// won counts the times that this replica has taken the lead.
	won int
	// secrets counts the different sets of secrets that the replicas have.
	secrets int
	until   time.Time
}

// owns gives a lot to the replica whose number hashes highest with it, so that one's coming or going moves only its own share.
func (r *roll) owns(lot string, linked bool) bool {
	if len(r.others) == 0 {
		return true
	}
	claim := func(number int) uint64 { return xxhash.Sum64String(lot + "/" + strconv.Itoa(number)) }
	own := claim(r.number)
	return linked && !slices.ContainsFunc(r.others, func(other int) bool { return claim(other) > own })
}

func (r *roll) sameAs(other *roll) bool {
	return r.number == other.number && r.size == other.size && slices.Equal(r.others, other.others) && r.leads == other.leads
}
