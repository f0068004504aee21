// Package backup is the file that both programs back up to: a zip archive with a manifest.
package backup

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

const (
	// format is raised by any change that an earlier version could not restore.
	format       = 1
	manifestName = "manifest.json"
	// maxSmall is far above any manifest, key or secret.
	maxSmall = 1 << 20
)

// Manifest says what a backup is of.
type Manifest struct {
	Format int `json:"format"`
	// Program is "boomgate" or "boomgate-cloud".
	Program string    `json:"program"`
	Taken   time.Time `json:"taken"`
	Gate    string    `json:"gate,omitempty"`
	// Schema is the version of a ledger's tables.
	Schema int64 `json:"schema,omitempty"`
}

// Part is one file of a backup.
type Part struct {
	Name, Path string
	// Optional lets the file be missing.
	Optional bool
}

// Scratch makes a private directory within another, for the copies that a backup or a restore works on.
func Scratch(within string) (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp(within, ".boomgate-backup-")
	return dir, func() { _ = os.RemoveAll(dir) }, err // What stays behind is private, and its name says what it is.
}

// CheckNew refuses a path that is taken, so that a mistyped one costs nothing.
func CheckNew(path string) error {
	if path == "" {
		return errors.New("the backup's file has no name")
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists; choose another name, or remove it", path)
	}
	_, err := os.Stat(filepath.Dir(path))
	return err
}

// Write makes a backup that only its owner can read. It appears whole, once it has been read back, or not at all.
func Write(path string, manifest Manifest, parts ...Part) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It does nothing once the file is in place, and otherwise there is already an error.
	manifest.Format, manifest.Taken = format, time.Now().UTC().Truncate(time.Second)
	if err := pack(file, manifest, parts); err != nil {
		return err
	}
	written, err := Open(file.Name(), manifest.Program)
	if err != nil {
		return err
	}
	if err := errors.Join(written.Close(), CheckNew(path)); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

func pack(to io.Writer, manifest Manifest, parts []Part) error {
	archive := zip.NewWriter(to)
	begin := func(name string) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.Taken}
		header.SetMode(0o600)
		return archive.CreateHeader(header)
	}
	entry, err := begin(manifestName)
	if err == nil {
		err = json.NewEncoder(entry).Encode(manifest)
	}
	for i := 0; err == nil && i < len(parts); i++ {
		source, missing := os.Open(parts[i].Path)
		if parts[i].Optional && errors.Is(missing, fs.ErrNotExist) {
			continue
		} else if missing != nil {
			return missing
		}
		if entry, err = begin(parts[i].Name); err == nil {
			_, err = io.Copy(entry, source)
		}
		source.Close()
	}
	return errors.Join(err, archive.Close())
}

// Archive is a backup whose every checksum has been verified.
type Archive struct {
	Manifest
	zip *zip.ReadCloser
}

// Open refuses a backup that is damaged, another program's or a later version's.
func Open(path, program string) (*Archive, error) {
	reader, err := zip.OpenReader(path)
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a Boomgate backup, or is cut short", path)
	}
	a := &Archive{zip: reader}
	if err := a.verify(program); err != nil {
		reader.Close()
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return a, nil
}

func (a *Archive) verify(program string) error {
	for _, part := range a.zip.File {
		if part.FileInfo().IsDir() {
			return errors.New("has a folder in it, so it is not a Boomgate backup as it was written")
		}
		if err := a.copy(io.Discard, part.Name); err != nil {
			return fmt.Errorf("is damaged: %.60q: %w", part.Name, err)
		}
	}
	switch text, err := a.Read(manifestName); {
	case err != nil || json.Unmarshal(text, &a.Manifest) != nil || a.Format == 0:
		return errors.New("is not a Boomgate backup")
	case a.Format > format:
		return fmt.Errorf("has format %d and this version reads %d; install a later %s", a.Format, format, program)
	case a.Program != program:
		return fmt.Errorf("is a backup of %.40q, not of %s", a.Program, program)
	}
	return nil
}

func (a *Archive) Close() error { return a.zip.Close() }

func (a *Archive) Has(name string) bool {
	_, err := fs.Stat(a.zip, name)
	return err == nil
}

// Read returns a small part.
func (a *Archive) Read(name string) ([]byte, error) {
	if info, err := fs.Stat(a.zip, name); err == nil && info.Size() > maxSmall {
		return nil, fmt.Errorf("%s is over the limit of %d KiB", name, maxSmall>>10)
	}
	return fs.ReadFile(a.zip, name)
}

// Extract writes a part to a new file.
func (a *Archive) Extract(name, path string) error {
	return Save(path, func(file io.Writer) error { return a.copy(file, name) })
}

func (a *Archive) copy(to io.Writer, name string) error {
	part, err := a.zip.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	_, err = io.Copy(to, part)
	return err
}
