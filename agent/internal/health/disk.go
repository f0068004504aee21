package health

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const measureEvery = 10 * time.Second

// Disk watches the room in the data directory. It measures on its own goroutine, since a dying disk can hang the asker.
type Disk struct {
	Dir    string
	LowMB  int
	Alarms *alarm.Set

	space atomic.Pointer[disk.Space]
}

// Space is as last measured, and zero if it never was.
func (d *Disk) Space() disk.Space {
	if space := d.space.Load(); space != nil {
		return *space
	}
	return disk.Space{}
}

// Measure brings the space and its alarm up to date.
func (d *Disk) Measure() {
	space, err := disk.Measure(d.Dir)
	if err != nil {
		return // A disk that cannot be measured cannot be written, and the journal says so.
	}
	d.space.Store(&space)
	a, due := space.Alarm(d.LowMB, d.Alarms.Stands(alarm.Disk, ""))
	d.Alarms.Set(due, a)
}

// Run measures until ctx ends.
func (d *Disk) Run(ctx context.Context) {
	tick := time.NewTicker(measureEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			d.Measure()
		case <-ctx.Done():
			return
		}
	}
}
