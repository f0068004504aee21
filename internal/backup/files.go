package backup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Save makes a new private file, and syncs it.
func Save(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// SyncDir makes the names in a directory survive a power cut.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// CheckOwner refuses to make files in a directory whose owner could not then use them.
func CheckOwner(dir string) error {
	var info syscall.Stat_t
	if syscall.Stat(dir, &info) == nil && info.Uid != 0 && int(info.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to user %d; run this as that user, with sudo -u", dir, info.Uid)
	}
	return nil
}

// Series is the files whose paths are a prefix and a rising number, such as gate.db.ruined-1.
type Series string

// Replaced is the series of what restores have taken from a path.
func Replaced(path string) Series { return Series(path + ".replaced-") }

func (s Series) path(n int) string { return string(s) + strconv.Itoa(n) }

func (s Series) numbers() (numbers []int) {
	entries, _ := os.ReadDir(filepath.Dir(string(s))) // Whoever writes there next is told why not.
	for _, entry := range entries {
		if rest, ours := strings.CutPrefix(entry.Name(), filepath.Base(string(s))); ours {
			if n, err := strconv.Atoi(rest); err == nil {
				numbers = append(numbers, n)
			}
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Paths lists the series from the oldest.
func (s Series) Paths() (paths []string) {
	for _, n := range s.numbers() {
		paths = append(paths, s.path(n))
	}
	return paths
}

// Next is the first path after all that are taken.
func (s Series) Next() string { return s.path(slices.Max(append(s.numbers(), 0)) + 1) }

// Keep gives a file a second name in the series, so that it can be replaced with no moment at which it is missing.
// One that a crash has left with such a name keeps that.
func (s Series) Keep(path string) (kept string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	for _, kept := range s.Paths() {
		if other, err := os.Stat(kept); err == nil && os.SameFile(info, other) {
			return kept, nil
		}
	}
	kept = s.Next()
	if err := os.Link(path, kept); err != nil {
		return "", err
	}
	return kept, SyncDir(filepath.Dir(path))
}
