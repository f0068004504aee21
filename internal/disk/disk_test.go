package disk_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func TestADiskThatHoversAtItsLimitRaisesOneAlarm(t *testing.T) {
	stands := false
	for _, step := range []struct {
		freeMB int64
		want   alarm.Severity
	}{{500, ""}, {499, alarm.Warning}, {501, alarm.Warning}, {30, alarm.Critical}, {549, alarm.Warning}, {550, ""}, {501, ""}} {
		var a alarm.Alarm
		a, stands = disk.Space{Free: step.freeMB * disk.MB, Size: 8000 * disk.MB}.Alarm(500, stands)
		if stands != (step.want != "") || stands && a.Severity != step.want {
			t.Errorf("with %d MB free: got %v, %v; want %q", step.freeMB, stands, a, step.want)
		}
	}
	if _, due := (disk.Space{}).Alarm(500, false); due {
		t.Error("a disk that was not measured counts as full")
	}
}

func TestMeasure(t *testing.T) {
	dir := t.TempDir()
	if space, err := disk.Measure(dir); err != nil || space.Free <= 0 || space.Free > space.Size {
		t.Errorf("got %+v, %v", space, err)
	}
	if _, err := disk.Measure(filepath.Join(dir, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
