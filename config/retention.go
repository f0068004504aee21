package config

import (
	"cmp"
	"time"
)

// Retention says how long personal data is kept after a stay's last fact. A period that is left out, or 0 here, has no end.
type Retention struct {
	// PlateDays is for plates, cameras' reads and staff's notes.
	PlateDays int `toml:"plate_days"`
	// PictureDays defaults to PlateDays and may not be more, since a picture shows the plate.
	PictureDays int `toml:"picture_days"`
}

const maxRetentionDays = 3660

// Plates is PlateDays as a duration.
func (r Retention) Plates() time.Duration { return time.Duration(r.PlateDays) * 24 * time.Hour }

// Pictures is PictureDays as a duration.
func (r Retention) Pictures() time.Duration { return time.Duration(r.PictureDays) * 24 * time.Hour }

func (l *Lot) checkRetention(r *report) {
	periods, at := &l.Retention, key("retention")
	for name, days := range map[string]int{"plate_days": periods.PlateDays, "picture_days": periods.PictureDays} {
		if r.has(at.dot(name)) && (days < 1 || days > maxRetentionDays) {
			r.add(at.dot(name), "%d is out of range: use 1 to %d, or leave the key out for no limit", days, maxRetentionDays)
		}
	}
	if periods.PlateDays > 0 && periods.PictureDays > periods.PlateDays {
		r.add(at.dot("picture_days"), "a picture shows its plate, so it cannot be kept for longer than plate_days, which is %d", periods.PlateDays)
	}
	periods.PictureDays = cmp.Or(periods.PictureDays, periods.PlateDays)
}
