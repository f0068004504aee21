package evidence

import (
	"container/list"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/boomgate/boomgate/internal/disk"
)

const (
	draftName = "draft"
	// suspects is how many of the newest files are read at the start. It is above what a gate saves
	// in the half minute that the kernel takes to write them out.
	suspects = 128
)

// shelf is the directory. It never calls fsync, which would make the store's commits wait: each name
// holds a checksum instead, and a file that a power cut tore is removed. One goroutine calls tidy and put.
type shelf struct {
	dir     string
	quota   int64
	free    func(dir string) (int64, error)
	scanned bool
	next    uint64

	// mu is never held over I/O.
	mu    sync.Mutex
	byAge list.List
	byKey map[key]*list.Element
	used  int64
}

func newShelf(dir string, quota int64) *shelf {
	return &shelf{dir: dir, quota: quota, free: FreeSpace, byKey: map[key]*list.Element{}}
}

// FreeSpace returns the bytes that a user other than root can still write on dir's file system.
func FreeSpace(dir string) (int64, error) {
	space, err := disk.Measure(dir)
	return space.Free, err
}

func (s *shelf) path(f file) string { return filepath.Join(s.dir, f.name()) }

func (s *shelf) find(k key) (f file, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if element := s.byKey[k]; element != nil {
		return element.Value.(file), true
	}
	return f, false
}

func (s *shelf) has(k key) bool {
	_, found := s.find(k)
	return found
}

func (s *shelf) get(k key) ([]byte, error) {
	f, found := s.find(k)
	if !found {
		return nil, fs.ErrNotExist
	}
	jpeg, err := os.ReadFile(s.path(f))
	if errors.Is(err, fs.ErrNotExist) || err == nil && crc32.ChecksumIEEE(jpeg) != f.crc {
		return nil, errors.Join(fs.ErrNotExist, s.remove(f))
	}
	return jpeg, err
}

// add lists a file as the newest, and removes the one that it replaces.
func (s *shelf) add(f file) error {
	s.mu.Lock()
	replaced := s.byKey[f.key]
	if replaced != nil {
		s.used -= onDisk(s.byAge.Remove(replaced).(file).size)
	}
	s.byKey[f.key], s.used = s.byAge.PushBack(f), s.used+onDisk(f.size)
	s.mu.Unlock()
	if replaced != nil {
		return s.remove(replaced.Value.(file))
	}
	return nil
}

func (s *shelf) remove(f file) error {
	if err := os.Remove(s.path(f)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if element := s.byKey[f.key]; element != nil && element.Value == f {
		s.byAge.Remove(element)
		delete(s.byKey, f.key)
		s.used -= onDisk(f.size)
	}
	return nil
}

// scan lists what an earlier run left. Files of other names are not ours, and are left alone.
func (s *shelf) scan() error {
	if s.scanned {
		return nil
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	s.scanned = true
	failures := []error{os.RemoveAll(filepath.Join(s.dir, draftName))}
	var found []file
	for _, entry := range entries {
		f, ours := parseName(entry.Name())
		if info, err := entry.Info(); ours && err == nil {
			f.size, s.next = info.Size(), f.serial+1
			found, failures = append(found, f), append(failures, s.add(f))
		}
	}
	for _, f := range found[max(0, len(found)-suspects):] {
		if _, err := s.get(f.key); !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (s *shelf) tidy() error {
	if err := s.scan(); err != nil {
		return err
	}
	_, err := s.makeRoom(0)
	return err
}

// makeRoom removes the oldest files until size more bytes fit both the quota and the disk, or none is left.
func (s *shelf) makeRoom(size int64) (fits bool, err error) {
	free, err := s.free(s.dir)
	if err != nil {
		return false, err
	}
	for {
		s.mu.Lock()
		oldest, used := s.byAge.Front(), s.used
		s.mu.Unlock()
		if fits = used+size <= s.quota && free-size >= Reserve; fits || oldest == nil {
			return fits, nil
		}
		f := oldest.Value.(file)
		if err := s.remove(f); err != nil {
			return false, err
		}
		// Counted, since some file systems report freed space only later.
		free += onDisk(f.size)
	}
}

func (s *shelf) put(p picture) error {
	size := int64(len(p.jpeg))
	if onDisk(size) > s.quota {
		return fmt.Errorf("its %d bytes are more than the whole quota", size)
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if err := s.scan(); err != nil {
		return err
	}
	switch fits, err := s.makeRoom(onDisk(size)); {
	case err != nil:
		return err
	case !fits:
		return fmt.Errorf("the last %d MiB of the disk are left to the store", Reserve>>20)
	}
	f := file{key: p.key, serial: s.next, crc: crc32.ChecksumIEEE(p.jpeg), size: size}
	s.next++
	draft := filepath.Join(s.dir, draftName)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, p.jpeg, 0o600); err != nil {
		return err
	}
	if err := os.Rename(draft, s.path(f)); err != nil {
		return err
	}
	return s.add(f)
}
