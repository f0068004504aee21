// Package secret reads tokens and passwords from files, which keeps them out of config and logs.
package secret

import (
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
	if err := renameio.WriteFile(path, []byte(fresh+"\n"), 0o600); err != nil {
		return "", fmt.Errorf("cannot create %s: %w", path, err)
	}
	return fresh, nil
}
