package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// Source reads a wall clock, which is the computer's if it is nil, and counts uptime from this call.
func Source(wall func() (now time.Time, synchronised bool)) func() Reading {
	if wall == nil {
		wall = kernel
	}
	started := time.Now()
	return func() Reading {
		now, synchronised := wall()
		// UTC drops Go's monotonic reading, which would hide a jump from Sub.
		return Reading{Wall: now.UTC(), Trusted: synchronised, Uptime: time.Since(started)}
	}
}

// System takes one look at the computer's clock.
func System() Reading { return Source(nil)() }

func kernel() (time.Time, bool) {
	state, err := unix.Adjtimex(&unix.Timex{})
	return time.Now(), err == nil && state != unix.TIME_ERROR
}
