package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/disk"
)

const (
	syncs = 9
	// A commit is two syncs, and each car waits for one.
	slowSync, hopelessSync = 50 * time.Millisecond, journal.Patience / 2
)

// checkDisk creates nothing that lasts. Where dir is missing, it checks the place where the agent would make it.
func checkDisk(dataDir string) []Finding {
	t, dir := topic{"disk", "access"}, dataDir
	for errors.Is(unix.Access(dir, unix.F_OK), fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	mend := fmt.Sprintf("sudo install -d -m 700 %s && sudo chown -R boomgate: %[1]s; if the disk has turned read-only, see dmesg and replace it", dataDir)
	findings := []Finding{t.ok("%s can be written", dir)}
	storeFile := filepath.Join(dataDir, store.FileName)
	median, err := timeSyncs(dir)
	switch refusal := unix.Access(storeFile, unix.R_OK|unix.W_OK); {
	case errors.Is(err, unix.ENOSPC):
		findings = []Finding{t.fail(dir+" is full", "delete something from that disk")}
	case err != nil:
		findings = []Finding{t.fail(fmt.Sprintf("%s cannot be written: %v", dir, err), mend)}
	case refusal != nil && !errors.Is(refusal, fs.ErrNotExist):
		findings = []Finding{t.fail(fmt.Sprintf("%s cannot be written: %v", storeFile, refusal), mend)}
	case inMemory(dir):
		findings = append(findings, topic{"disk", "sync"}.warn(dir+" is in memory, so a reboot loses every record", "set data_dir to a directory on a disk"))
	default:
		findings = append(findings, judgeSync(median))
	}
	if free, err := evidence.FreeSpace(dir); err == nil {
		findings = append(findings, judgeSpace(free))
	}
	return findings
}

func inMemory(dir string) bool {
	var system unix.Statfs_t
	return unix.Statfs(dir, &system) == nil && system.Type == unix.TMPFS_MAGIC
}

func timeSyncs(dir string) (median time.Duration, err error) {
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil {
		return 0, err
	}
	var times []time.Duration
	for range syncs {
		began := time.Now()
		if _, err := file.WriteAt(make([]byte, 4096), 0); err != nil {
			return 0, err
		}
		if err := file.Sync(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	return times[syncs/2], nil
}

func judgeSync(median time.Duration) Finding {
	t, takes := topic{"disk", "sync"}, fmt.Sprintf("a synced write takes %v", median.Round(time.Microsecond))
	const mend = "use an SSD, eMMC or an industrial SD card, and stop other heavy writers"
	switch {
	case median >= hopelessSync:
		return t.fail(takes+", so the gate would refuse entries", mend)
	case median >= slowSync:
		return t.warn(takes+", and each car waits for two", mend)
	}
	return t.ok("%s", takes)
}

func judgeSpace(free int64) Finding {
	t, has := topic{"disk", "space"}, fmt.Sprintf("%d MiB are free", free>>20)
	const mend = "delete something from that disk, such as old logs with sudo journalctl --vacuum-size=50M"
	switch {
	case free < disk.LeastFree:
		return t.fail(has+", and a full disk stops entries", mend)
	case free < evidence.Reserve:
		return t.warn(has+", so no pictures are kept", mend)
	}
	return t.ok("%s", has)
}
