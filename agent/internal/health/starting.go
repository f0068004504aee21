package health

import (
	"fmt"
	"time"
)

const (
	// usualStart is far more than a sound store needs, and far less than systemd waits.
	usualStart = 10 * time.Second
	// slowestStart still lets systemd end a start that hangs on its disk.
	slowestStart = 15 * time.Minute
)

// AskForTime has systemd wait longer for the gate to start, unless done is called soon.
func AskForTime() (done func()) {
	timer := time.AfterFunc(usualStart, func() {
		notify(fmt.Sprintf("EXTEND_TIMEOUT_USEC=%d\nSTATUS=Checking the store", slowestStart.Microseconds()))
	})
	return func() { timer.Stop() }
}
