package simulation

import (
	"hash/fnv"
	"math/rand/v2"
	"time"
)

// dice is one actor's share of a seed. Each has its own, so that the order in which goroutines run changes nobody's throws.
type dice struct{ *rand.Rand }

func newDice(seed uint64, actor string) dice {
	name := fnv.New64a()
	name.Write([]byte(actor))
	return dice{rand.New(rand.NewPCG(seed, name.Sum64()))}
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(least, most time.Duration) time.Duration {
	return least + time.Duration(d.Int64N(int64(most-least)+1))
}

func pick[T any](d dice, among ...T) T { return among[d.IntN(len(among))] }
