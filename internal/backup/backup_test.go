package backup_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/boomgate/boomgate/internal/backup"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withManifest(t *testing.T, text string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	entry, err := archive.Create("manifest.json")
	check(t, err)
	_, err = io.WriteString(entry, text)
	check(t, errors.Join(err, archive.Close()))
	return file.Bytes()
}

func TestABackupThatCannotBeTrustedIsRefused(t *testing.T) {
	dir := t.TempDir()
	part, path := filepath.Join(dir, "part"), filepath.Join(dir, "backup.zip")
	check(t, os.WriteFile(part, []byte("what the gate holds"), 0o600))
	check(t, backup.Write(path, backup.Manifest{Program: "boomgate"}, backup.Part{Name: "store", Path: part}))
	whole, err := os.ReadFile(path)
	check(t, err)
	for want, file := range map[string][]byte{
		"has a folder in it":       repacked(t),
		"is cut short":             whole[:len(whole)-30],
		`is damaged: "store"`:      flipped(t, whole),
		"is not a Boomgate backup": withManifest(t, `{"name":"an extension"}`),
		"install a later boomgate": withManifest(t, `{"format":2,"program":"boomgate"}`),
		"not of boomgate":          withManifest(t, `{"format":1,"program":"boomgate-cloud"}`),
	} {
		check(t, os.WriteFile(path, file, 0o600))
		if _, err := backup.Open(path, "boomgate"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// repacked is what comes of zipping the folder that a backup was unpacked to.
func repacked(t *testing.T) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	check(t, errors.Join(archive.AddFS(fstest.MapFS{"monday/manifest.json": {}}), archive.Close()))
	return file.Bytes()
}

func flipped(t *testing.T, whole []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
	check(t, err)
	at, err := archive.File[1].DataOffset()
	check(t, err)
	damaged := bytes.Clone(whole)
	damaged[at+8] ^= 1
	return damaged
}

func TestAnUnsetVariableIsNoNameForABackup(t *testing.T) {
	if err := backup.CheckNew(""); err == nil || !strings.Contains(err.Error(), "has no name") {
		t.Errorf("got %v", err)
	}
}

func TestABackupThatFailsLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := backup.Write(filepath.Join(dir, "backup.zip"), backup.Manifest{Program: "boomgate"}, backup.Part{Name: "store", Path: filepath.Join(dir, "missing")})
	if left, _ := os.ReadDir(dir); err == nil || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}
