package shift

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Boot is the computer's present run.
type Boot struct {
	ID string `json:"id"`
	// Age is counted by the kernel, and no setting of the clock changes it.
	Age time.Duration `json:"age_ns"`
}

// beat is a moment at which the gate was alive.
type beat struct {
	Format  uint64    `json:"format"`
	Wall    time.Time `json:"wall"`
	Trusted bool      `json:"trusted"`
	Boot    Boot      `json:"boot"`
	// Stopped marks the last beat of a run that was told to stop.
	Stopped bool `json:"stopped"`
}

// gapBetween is the time from one run's last beat, which is zero if it was lost, to the next run's first.
func gapBetween(last, first beat) fact.Gap {
	gap := fact.Gap{From: last.Wall, Until: first.Wall, Clean: last.Stopped}
	switch byClock := first.Wall.Sub(last.Wall); {
	case last.Wall.IsZero():
	case last.Boot.ID != "" && last.Boot.ID == first.Boot.ID:
		gap.Length, gap.Sure = max(first.Boot.Age-last.Boot.Age, 0), true
	case last.Trusted && first.Trusted && byClock >= 0:
		gap.Length, gap.Sure, gap.Rebooted = byClock, true, true
	default:
		// A clock with no battery takes up where it stopped, so only the time since the boot is certain.
		gap.Length, gap.Rebooted = first.Boot.Age, true
	}
	return gap
}

// seenFrom gives an earlier beat of the same run the time that a later one's clock implies.
func (b beat) seenFrom(later beat) beat {
	b.Wall, b.Trusted = later.Wall.Add(b.Boot.Age-later.Boot.Age), later.Trusted
	return b
}
