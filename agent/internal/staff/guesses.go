package staff

import (
	"maps"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// Origin is where an attempt to sign in comes from. The zero value is the booth's own computer.
type Origin struct {
	Remote  bool
	Address netip.Addr
}

// allowance is so many wrong PINs at once, and then one in each period.
type allowance struct {
	burst int
	every time.Duration
}

// The booth's own computer has allowances apart, so that nobody on the network can use them up.
var (
	nameAtBooth = allowance{5, time.Minute}
	nameRemote  = allowance{5, 5 * time.Minute}
	perAddress  = allowance{15, 30 * time.Second}
	// allRemote bounds the work, and the memory, that any number of addresses can cause.
	allRemote = allowance{30, 2 * time.Second}
)

// tally is one count of wrong PINs.
type tally struct {
	allowance
	remote  bool
	name    string
	network netip.Prefix
}

func talliesOf(name string, from Origin) []tally {
	if !from.Remote {
		return []tally{{allowance: nameAtBooth, name: name}, {allowance: perAddress}}
	}
	// One computer can have a whole IPv6 network to itself.
	network, _ := from.Address.Prefix(min(from.Address.BitLen(), 64))
	return []tally{{allowance: nameRemote, remote: true, name: name}, {allowance: perAddress, remote: true, network: network}, {allowance: allRemote, remote: true}}
}

// guesses counts wrong PINs. Right ones cost nothing.
type guesses map[tally]*rate.Limiter

// wait is how long it is until every tally allows another attempt.
func (g guesses) wait(tallies []tally) (longest time.Duration) {
	for _, t := range tallies {
		if left := g[t]; left != nil {
			longest = max(longest, time.Duration((1-left.Tokens())*float64(t.every)))
		}
	}
	return longest
}

func (g guesses) count(tallies []tally) {
	maps.DeleteFunc(g, func(t tally, left *rate.Limiter) bool { return left.Tokens() >= float64(t.burst) })
	for _, t := range tallies {
		if g[t] == nil {
			g[t] = rate.NewLimiter(rate.Every(t.every), t.burst)
		}
		g[t].Allow()
	}
}
