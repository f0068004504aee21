package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

const (
	// scrubPages is how many pages are dealt with while commits wait.
	scrubPages = 256
	// scrubRetry is the pause after a reader or a commit got in the way.
	scrubRetry = 5 * time.Millisecond
)

// Scrub zeroes the file's free pages. bbolt copies a page to change it, so they hold records as they were before being blanked.
func (s *Store) Scrub(ctx context.Context) (err error) {
	if err := errors.Join(s.Unwritable(), s.Broken()); err != nil {
		return err
	}
	defer s.db.hold()()
	file, err := os.OpenFile(s.db.Path(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size := s.pageSize
	pages := make([]byte, scrubPages*size)
	for first := 0; ctx.Err() == nil; {
		// Reading first keeps the wait for the disk away from commits.
		n, err := file.ReadAt(pages, int64(first*size))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if n == 0 {
			return nil
		}
		var zeroed, done bool
		err = s.guarded(func() (err error) {
			zeroed, done, err = s.zeroFree(file, first, pages[:n-n%size])
			return err
		})
		if err == nil && zeroed {
			err = file.Sync()
		}
		switch {
		case err != nil:
			return err
		case done:
			first += scrubPages
		default:
			time.Sleep(scrubRetry)
		}
	}
	return ctx.Err()
}

// zeroFree does nothing, and is not done, while a reader may still be on a page that has been freed.
func (s *Store) zeroFree(file *os.File, first int, pages []byte) (zeroed, done bool, err error) {
	// Beginning a write releases the pages that no reader needs, and ending it counts the rest.
	probe, err := s.db.Begin(true)
	if err != nil {
		return false, false, err
	}
	id, size := probe.ID(), s.pageSize
	if err := probe.Rollback(); err != nil || s.db.Stats().PendingPageN > 0 {
		return false, false, err
	}
	tx, err := s.db.Begin(true)
	if err != nil {
		return false, false, err
	}
	defer func() { err = errors.Join(err, tx.Rollback()) }()
	if tx.ID() != id {
		return false, false, nil
	}
	zeros := make([]byte, size)
	for i := 0; err == nil && i < len(pages)/size; i++ {
		// There is no page past the last that a commit has used, though one that failed may have written there.
		page, failure := tx.Page(first + i)
		if err = failure; err == nil && (page == nil || page.Type == "free") && !bytes.Equal(pages[i*size:][:size], zeros) {
			_, err = file.WriteAt(zeros, int64((first+i)*size))
			zeroed = true
		}
	}
	return zeroed, true, err
}
