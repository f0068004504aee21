package push

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// fingerprint is the same for a record and its repeats.
type fingerprint [8]byte

func fingerprintOf(m Message) fingerprint {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %q %q %q %q %t", m.Kind, m.Time.UnixMicro(), m.Track, m.Plate, m.Confidence, m.Direction, m.Leaving))
	return fingerprint(sum[:len(fingerprint{})])
}

// memory is what must outlast a restart. Any bytes make a usable one, since a
// wrong offset is learnt again, so its file needs no checksum.
type memory struct {
	Behind time.Duration
	// Seen holds the latest records, newest first: far more than a lane makes within max_age.
	Seen [256]fingerprint
}

// note reports whether a record is new.
func (m *memory) note(record fingerprint) bool {
	if slices.Contains(m.Seen[:], record) {
		return false
	}
	copy(m.Seen[1:], m.Seen[:])
	m.Seen[0] = record
	return true
}

func loadMemory(path string) (m memory) {
	if data, err := os.ReadFile(path); err == nil {
		// A short file leaves the memory empty.
		_, _ = binary.Decode(data, binary.LittleEndian, &m)
	}
	m.Behind = min(max(m.Behind, -maxLag), maxLag)
	return m
}

// save writes in place and does not sync, since a car is waiting. That outlasts
// a crash, and by the end of a reboot every earlier record is too old anyway.
func (m *memory) save(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(binary.Write(file, binary.LittleEndian, m), file.Close())
}
