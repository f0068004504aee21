package push

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/released"
)

// A camera that sends a record again after an upgrade must not open the arm twice.
func TestReleasedMemory(t *testing.T) {
	const file = "camera-in.seen"
	record := Message{Kind: Car, Time: released.Written, Track: "17", Plate: "京A12345"}
	released.Keep(t, "camera", func(_ *testing.T, dir string) {
		m := memory{Behind: 90 * time.Second}
		m.note(fingerprintOf(record))
		released.Check(m.save(filepath.Join(dir, file)))
	}, func(_ *testing.T, dir string) released.Answers {
		m := loadMemory(filepath.Join(dir, file))
		return released.Answers{"behind": m.Behind.String(), "record is new": m.note(fingerprintOf(record))}
	})
}
