// Package released holds tests to what each release stored, said and promised. docs/contributing.md says how it is used.
package released

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// recordingVariable names the release that is being written. "make fixtures" sets it.
	recordingVariable = "BOOMGATE_RELEASE"
	answersFile       = "answers.json"
	// Files over packOver bytes are kept packed, since a database is mostly empty pages.
	packOver, packedSuffix = 48 << 10, ".gz"
)

// Must and Check panic, so that they can be used in any goroutine and within an expression.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Root is the folder that has go.mod.
func Root() string {
	for dir := Must(os.Getwd()); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("the test is running outside the module")
}

func pathIn(release, part string) string {
	return filepath.Join(Root(), "test", "releases", "testdata", release, part)
}

// having lists the releases that have a part. Were none no failure, a part that was renamed would go unchecked.
func having(t *testing.T, part string) (releases []string) {
	t.Helper()
	for _, entry := range Must(os.ReadDir(pathIn("", ""))) {
		if _, err := os.Stat(pathIn(entry.Name(), part)); err == nil {
			releases = append(releases, entry.Name())
		}
	}
	if len(releases) == 0 {
		t.Fatalf("no release has %s; if it is new, run make fixtures for the next release", part)
	}
	return releases
}

// Answers is what a fixture was found to hold. It is recorded as JSON.
type Answers map[string]any

// Keep writes a fixture with today's code, and then reads each release's, which must give the answers that it gave then.
// Both functions are given a folder that they may change.
func Keep(t *testing.T, part string, write func(t *testing.T, dir string), read func(t *testing.T, dir string) Answers) {
	t.Helper()
	today := t.TempDir()
	if write(t, today); t.Failed() {
		return
	}
	if release := os.Getenv(recordingVariable); release != "" {
		kept := pathIn(release, part)
		Check(os.RemoveAll(kept))
		copyFiles(today, kept, pack)
		WriteJSON(kept, answersFile, read(t, unpacked(t, kept)))
	}
	for _, release := range having(t, part) {
		t.Run(release, func(t *testing.T) {
			kept := pathIn(release, part)
			for _, loss := range Losses(Read(kept, answersFile), Must(json.Marshal(read(t, unpacked(t, kept))))) {
				t.Errorf("%s of %s: %s", part, release, loss)
			}
		})
	}
}

// Unsampled names what today's code has and its fixture lacks, for "make fixtures" to print. An addition breaks no promise, so it fails no test.
func Unsampled(what string, names ...string) {
	if release := os.Getenv(recordingVariable); release != "" && len(names) > 0 {
		Write(pathIn(release, "unsampled"), what, fmt.Appendf(nil, "no sample of these %s: %s\n", what, strings.Join(names, ", ")))
	}
}

// Copy returns a folder with one release's fixture in it.
func Copy(t *testing.T, part string) string {
	t.Helper()
	return unpacked(t, pathIn(having(t, part)[0], part))
}

func unpacked(t *testing.T, kept string) string {
	dir := t.TempDir()
	copyFiles(kept, dir, unpack)
	return dir
}

func copyFiles(from, to string, change func(name string, data []byte) (string, []byte)) {
	Check(fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			name, data := change(name, Read(from, name))
			Write(to, name, data)
		}
		return err
	}))
}

func pack(name string, data []byte) (string, []byte) {
	if len(data) <= packOver {
		return name, data
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(data)
	Check(errors.Join(err, packer.Close()))
	return name + packedSuffix, packed.Bytes()
}

func unpack(name string, data []byte) (string, []byte) {
	if plain, packed := strings.CutSuffix(name, packedSuffix); packed {
		return plain, Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(data)))))
	}
	return name, data
}

func Read(dir, name string) []byte { return Must(os.ReadFile(filepath.Join(dir, name))) }

// Write makes a private file, and the folders that it is in.
func Write(dir, name string, data []byte) {
	path := filepath.Join(dir, name)
	Check(os.MkdirAll(filepath.Dir(path), 0o700))
	Check(os.WriteFile(path, data, 0o600))
}

func ReadJSON[T any](dir, name string) T { return Decode[T](Read(dir, name)) }

func Decode[T any](text []byte) (value T) {
	Check(json.Unmarshal(text, &value))
	return value
}

// WriteJSON gives each key a line, which keeps the file short and easy to search.
func WriteJSON[V any](dir, name string, values map[string]V) {
	var lines [][]byte
	for _, key := range sortedKeys(values) {
		lines = append(lines, bytes.Join([][]byte{Must(json.Marshal(key)), Must(json.Marshal(values[key]))}, []byte(": ")))
	}
	Write(dir, name, []byte("{\n"+string(bytes.Join(lines, []byte(",\n")))+"\n}\n"))
}
