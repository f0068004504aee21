// Package disk measures the room that is left for a program's data, and says when it is too little.
package disk

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// MB is the unit of the settings.
const MB = 1_000_000

// LeastFree lets a gate's store grow twice more, which it does by 16 MiB.
const LeastFree = 32 << 20

// Space is in bytes. Free is what a user other than root can still write.
type Space struct{ Free, Size int64 }

// Measure looks at dir's file system.
func Measure(dir string) (Space, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return Space{}, &fs.PathError{Op: "statfs", Path: dir, Err: err}
	}
	return Space{Free: int64(disk.Bavail * uint64(disk.Bsize)), Size: int64(disk.Blocks * uint64(disk.Bsize))}, nil
}

// Alarm says whether the space calls for one. An alarm that stands ends a tenth above
// the limit, so that a disk which hovers there raises it once.
func (s Space) Alarm(lowMB int, stands bool) (_ alarm.Alarm, due bool) {
	limit := int64(lowMB) * MB
	if stands {
		limit += limit / 10
	}
	// The text has no figure that changes, since each rewording is published and stored.
	a := alarm.Alarm{Code: alarm.Disk, Severity: alarm.Warning,
		Text: fmt.Sprintf("Free disk space has fallen below %d MB. Make room before records cannot be saved.", lowMB)}
	if s.Free < LeastFree {
		a.Severity, a.Text = alarm.Critical, "The disk is all but full, and records will soon not be saved. Make room now."
	}
	return a, s.Size > 0 && s.Free < limit
}
