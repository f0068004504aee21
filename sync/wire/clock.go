package wire

import "time"

// Clock is the time that the sender of a [Have] keeps, and how good that is.
type Clock struct {
	Time time.Time `json:"time"`
	Rank ClockRank `json:"rank"`
	// Source is the gate whose clock it is in the end, or empty for the cloud's.
	Source string `json:"source,omitempty"`
	// AgeMS is how long ago the source was heard, where the sender is only passing its time on.
	AgeMS int64 `json:"age_ms,omitempty"`
}

// ClockRank orders clocks that disagree. A gate takes the time of a higher one.
type ClockRank int

// The ranks, from the lowest.
const (
	// ClockLost is known to be wrong, or has lately jumped for no known reason.
	ClockLost ClockRank = iota
	ClockUnsynchronised
	ClockSynchronised
	// ClockCarried is the cloud's time, counted on since the cloud was last heard.
	ClockCarried
	ClockOfCloud
)
