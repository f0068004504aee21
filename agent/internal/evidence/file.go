package evidence

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// file is a picture on disk. Its name holds all but its size, so there is no index to keep in step.
type file struct {
	key
	// serial orders pictures by age, which the clock of a gate cannot be trusted to do.
	serial uint64
	crc    uint32
	size   int64
}

func (f file) name() string {
	return fmt.Sprintf("%012d_%s_%s_%08x.jpg", f.serial, f.stay, f.side, f.crc)
}

func parseName(name string) (f file, ours bool) {
	var stay string
	if _, err := fmt.Sscanf(strings.ReplaceAll(name, "_", " "), "%d %s %s %x.jpg", &f.serial, &stay, &f.side, &f.crc); err != nil {
		return f, false
	}
	var err error
	f.stay, err = uuid.Parse(stay)
	return f, err == nil && f.name() == name
}

const block = 4096

// onDisk rounds up to whole blocks, so that the quota also bounds the number of small files.
func onDisk(size int64) int64 { return max(1, (size+block-1)/block) * block }
