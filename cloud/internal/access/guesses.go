package access

import (
	"context"
	"maps"
	"runtime"
	"sync"
	"time"
)

const (
	guessWindow = 15 * time.Minute
	// One address reaches its own limits well before a name's, so it cannot lock a person out.
	guessesPerPair, guessesPerAddress, guessesPerName = 5, 30, 50

	turnWithin = 10 * time.Second
)

// Guesses limits wrong passwords. It treats a name alike whether or not it exists.
type Guesses struct {
	// turns leaves half the processors to payments, however many try to sign in.
	turns chan struct{}

	mu      sync.Mutex
	tallies map[guesser]tally
	swept   time.Time
}

// guesser is a name, an address, or both.
type guesser struct{ name, address string }

type tally struct {
	guesses int
	until   time.Time
}

func NewGuesses() *Guesses {
	return &Guesses{turns: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)), tallies: map[guesser]tally{}}
}

// Try runs check, unless there have been too many wrong guesses. Then wait says how long until the next.
func (g *Guesses) Try(ctx context.Context, name, address string, now time.Time, check func() bool) (right bool, wait time.Duration) {
	pair := guesser{"n" + name, "a" + address}
	limits := map[guesser]int{pair: guessesPerPair, {name: pair.name}: guessesPerName, {address: pair.address}: guessesPerAddress}
	if wait := g.count(limits, now, 0); wait > 0 {
		return false, wait
	}
	ctx, cancel := context.WithTimeout(ctx, turnWithin)
	defer cancel()
	select {
	case g.turns <- struct{}{}:
		defer func() { <-g.turns }()
	case <-ctx.Done():
		return false, turnWithin
	}
	// A guess counts before it is checked, so that many at once gain nothing.
	if wait := g.count(limits, now, 1); wait > 0 {
		return false, wait
	}
	if right = check(); right {
		g.count(limits, now, -1)
	}
	return right, 0
}

// count adds to each tally. It adds no guess where one of them is at its limit.
func (g *Guesses) count(limits map[guesser]int, now time.Time, guesses int) (wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now.Sub(g.swept) > guessWindow {
		maps.DeleteFunc(g.tallies, func(_ guesser, t tally) bool { return !now.Before(t.until) })
		g.swept = now
	}
	for who, limit := range limits {
		if t := g.tallies[who]; t.guesses >= limit && guesses >= 0 {
			wait = max(wait, t.until.Sub(now))
		}
	}
	if wait > 0 || guesses == 0 {
		return wait
	}
	for who := range limits {
		t := g.tallies[who]
		if !now.Before(t.until) {
			t = tally{until: now.Add(guessWindow)}
		}
		t.guesses += guesses
		g.tallies[who] = t
	}
	return 0
}
