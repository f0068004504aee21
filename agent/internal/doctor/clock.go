package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/store"
)

// No gate ran before the first of these years, and a hardware clock with a flat battery can read past the second.
const firstYear, lastYear = 2026, 2099

// stepBack is how far a clock may have been corrected since the store was written.
const stepBack = 5 * time.Minute

// lastWritten is zero if there is no store.
func lastWritten(dataDir string) time.Time {
	info, err := os.Stat(filepath.Join(dataDir, store.FileName))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func checkClock(now clock.Reading, written time.Time, system fs.FS) []Finding {
	const mend = "sudo timedatectl set-ntp true, and let UDP port 123 out; with no network, sudo timedatectl set-time"
	t, battery := topic{"clock", "time"}, topic{"clock", "battery"}
	reads := "it reads " + now.Wall.Format(time.RFC3339)
	var findings []Finding
	switch {
	case now.Wall.Year() < firstYear || now.Wall.Year() > lastYear:
		findings = append(findings, t.fail(reads+", which cannot be right", mend))
	case now.Trusted:
		findings = append(findings, t.ok("%s, and is synchronised", reads))
	case now.Wall.Before(written.Add(-stepBack)):
		findings = append(findings, t.fail(fmt.Sprintf("%s, but the store was written later, at %s", reads, written.UTC().Format(time.RFC3339)), mend))
	default:
		findings = append(findings, t.warn(reads+", but is not synchronised, so fees rest on a clock that drifts", mend))
	}
	if clocks, _ := fs.Glob(system, "class/rtc/rtc*"); len(clocks) == 0 { // The pattern is well formed.
		return append(findings, battery.warn("there is no hardware clock, so a power cut loses the time until the network is back",
			"fit a battery clock, such as a DS3231"))
	}
	return append(findings, battery.ok("there is a hardware clock; only a power cut can test its battery"))
}
