// Package secret reads tokens and passwords from files, which keeps them out of config and logs.
package secret

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/boomgate/boomgate/internal/bom"
)

// Read returns the secret in a file, without the line ending or byte order mark that an editor adds.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := bom.ToUTF8(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	value := strings.TrimSpace(string(text))
	if value == "" {
		return "", fmt.Errorf("%s is empty", path)
	}
	return value, nil
}

// Ensure is Read, but first fills a missing file with fresh, readable by its owner only.
func Ensure(path, fresh string) (string, error) {
	value, err := Read(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return value, err
	}
	// A link, unlike a rename, leaves alone the file of a process that came first.
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err = renameio.WriteFile(draft, []byte(fresh+"\n"), 0o600); err == nil {
		err = os.Link(draft, path)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("cannot create %s: %w", path, err)
	}
	return Read(path)
}
