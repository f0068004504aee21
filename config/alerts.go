package config

import "time"

// maxLowDiskMB is 100 TB.
const maxLowDiskMB = 100_000_000

// Alerts says when the cloud raises its alarms.
type Alerts struct {
	// GateSilentAfter is how long a gate may be offline.
	GateSilentAfter time.Duration `toml:"gate_silent_after"`
	// ClockSkew is how far a gate's clock may be from the cloud's.
	ClockSkew time.Duration `toml:"clock_skew"`
	// ClockUnsynchronisedAfter is how long a gate may be online with a clock that nothing sets. 0 means for ever.
	ClockUnsynchronisedAfter time.Duration `toml:"clock_unsynchronised_after"`
	// NoticesLateAfter is how long a notice may wait, or a destination fail.
	NoticesLateAfter time.Duration `toml:"notices_late_after"`
	// LowDiskMB is the least free space in the data directory, in millions of bytes. 0 raises no alarm.
	LowDiskMB int `toml:"low_disk_mb"`
}

var defaultAlerts = Alerts{
	GateSilentAfter: 2 * time.Minute, ClockSkew: 30 * time.Second, ClockUnsynchronisedAfter: time.Hour,
	NoticesLateAfter: 10 * time.Second, LowDiskMB: 1000,
}

func (a *Alerts) check(r *report, at key) {
	const week = 7 * 24 * time.Hour
	between(r, at.dot("gate_silent_after"), a.GateSilentAfter, time.Second, week)
	between(r, at.dot("clock_skew"), a.ClockSkew, 5*time.Second, 24*time.Hour)
	between(r, at.dot("clock_unsynchronised_after"), a.ClockUnsynchronisedAfter, 0, week)
	between(r, at.dot("notices_late_after"), a.NoticesLateAfter, time.Second, time.Hour)
	between(r, at.dot("low_disk_mb"), a.LowDiskMB, 0, maxLowDiskMB)
}
