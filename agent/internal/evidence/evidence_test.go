package evidence

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
)

func car(n byte) uuid.UUID { return uuid.UUID{n} }

func jpegOf(n byte, size int) []byte {
	jpeg := bytes.Repeat([]byte{n}, size)
	copy(jpeg, jpegStart)
	return slices.Clip(jpeg)
}

// album is pictures on a disk whose free space the test sets.
type album struct {
	*Pictures
	free     int64
	troubles []error
}

func newAlbum(dir string, quota int64) *album {
	a := &album{free: 1 << 40}
	a.Pictures = New(dir, quota, func(err error) { a.troubles = append(a.troubles, err) })
	a.shelf.free = func(string) (int64, error) { return a.free - a.shelf.used, nil }
	return a
}

// settle is a run that is told to stop at once.
func (a *album) settle() *album {
	ctx, stop := context.WithCancel(context.Background())
	stop()
	a.Run(ctx)
	return a
}

func (a *album) enter(cars ...byte) *album {
	for _, n := range cars {
		a.Save(car(n), Entry, jpegOf(n, block))
	}
	return a
}

func (a *album) expect(t *testing.T, want ...byte) {
	t.Helper()
	var got []byte
	for n := range byte(10) {
		has := a.Has(car(n), Entry)
		if jpeg := a.read(t, n, Entry); has != (jpeg != nil) || has && !bytes.Equal(jpeg, jpegOf(n, block)) {
			t.Errorf("car %d: Has is %v, and Open gives %d bytes", n, has, len(jpeg))
		}
		if has {
			got = append(got, n)
		}
	}
	if !bytes.Equal(got, want) {
		t.Errorf("there are pictures of cars %v, want %v", got, want)
	}
}

func (a *album) read(t *testing.T, n byte, side Side) []byte {
	t.Helper()
	opened, err := a.Open(car(n), side)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	must(t, err)
	defer opened.Close()
	jpeg, err := io.ReadAll(opened)
	must(t, err)
	return jpeg
}

func (a *album) expectTrouble(t *testing.T, want string) {
	t.Helper()
	if len(a.troubles) != 1 || !strings.Contains(a.troubles[0].Error(), want) {
		t.Errorf("the troubles are %v, want one with %q", a.troubles, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesIn(t *testing.T, dir string, want int) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(t, err)
	if len(paths) != want {
		t.Fatalf("the files are %v, want %d", paths, want)
	}
	return paths
}

func TestTheOldestGiveWayAcrossRestarts(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pictures")
	a := newAlbum(dir, 3*block).enter(4, 3, 2)
	a.expect(t, 2, 3, 4)
	filesIn(t, filepath.Dir(dir), 0)
	a.enter(1).settle().expect(t, 1, 2, 3)
	newAlbum(dir, 3*block).enter(5).settle().expect(t, 1, 2, 5)
	newAlbum(dir, block).settle().expect(t, 5)
	filesIn(t, dir, 1)
	newAlbum(dir, 0).enter(6).settle().expect(t)
	filesIn(t, dir, 0)
	if a.troubles != nil {
		t.Errorf("troubles: %v", a.troubles)
	}
}

func TestEachSideKeepsItsLastPicture(t *testing.T) {
	dir := t.TempDir()
	a := newAlbum(dir, 1<<20).enter(1)
	a.Save(car(1), Exit, jpegOf(7, 100))
	a.Save(car(1), Exit, jpegOf(8, 200))
	for range 2 {
		if !bytes.Equal(a.read(t, 1, Exit), jpegOf(8, 200)) {
			t.Error("the exit picture is not the last one")
		}
		a.settle().expect(t, 1)
	}
	filesIn(t, dir, 2)
}

func TestWhatACrashToreIsRemoved(t *testing.T) {
	dir := t.TempDir()
	newAlbum(dir, 1<<20).enter(1, 2, 3, 4).settle()
	paths := filesIn(t, dir, 4)
	must(t, os.Truncate(paths[1], 100))
	must(t, os.WriteFile(paths[2], make([]byte, block), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, draftName), jpegStart, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "notes.jpg"), jpegStart, 0o600))
	a := newAlbum(dir, 1<<20).settle()
	filesIn(t, dir, 3)
	a.expect(t, 1, 4)

	must(t, os.Truncate(paths[0], 100))
	if a.read(t, 1, Entry) != nil {
		t.Error("a damaged picture was served")
	}
	a.expect(t, 4)
}

func TestBadPicturesAreRefused(t *testing.T) {
	for want, jpeg := range map[string][]byte{
		"not a JPEG":  []byte("<svg onload=alert(1)>"),
		"over 8 MiB":  jpegOf(2, MaxPicture+1),
		"whole quota": jpegOf(2, 3*block),
	} {
		a := newAlbum(t.TempDir(), 2*block).enter(1)
		a.Save(car(2), Entry, jpeg)
		a.settle().expect(t, 1)
		a.expectTrouble(t, want)
	}
}

func TestTheQueueIsBoundedWhileTheDiskStalls(t *testing.T) {
	a := newAlbum(t.TempDir(), 1<<30)
	for n := range byte(3) {
		a.Save(car(n), Exit, jpegOf(n, maxQueued/2))
	}
	if !a.Has(car(1), Exit) || a.Has(car(2), Exit) {
		t.Error("the queue did not end at its limit")
	}
	a.settle().expectTrouble(t, "faster than the disk")
	a.enter(5).expect(t, 5)
}

func TestPicturesGiveWayToTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAlbum(t.TempDir(), 1<<20)
		go a.Run(t.Context())
		step := func(free int64, cars ...byte) {
			synctest.Wait()
			a.free = free
			a.enter(cars...)
			time.Sleep(tidyEvery + time.Second)
			synctest.Wait()
		}
		step(Reserve+2*block, 1, 2, 3)
		a.expect(t, 2, 3)
		step(Reserve + block)
		a.expect(t, 3)
		step(Reserve, 4)
		a.expect(t)
		a.expectTrouble(t, "left to the store")
		step(Reserve+block, 5)
		a.expect(t, 5)
		if len(a.troubles) != 2 || a.troubles[1] != nil {
			t.Errorf("the troubles are %v, want one and then its end", a.troubles)
		}
	})
}

func TestAnUnusableDirectoryIsTrouble(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pictures")
	must(t, os.WriteFile(dir, nil, 0o600))
	a := newAlbum(dir, 1<<20).enter(1).settle()
	a.expectTrouble(t, "not a directory")
	must(t, os.Remove(dir))
	a.enter(2).settle().expect(t, 2)
}
