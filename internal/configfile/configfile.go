// Package configfile opens the files that package config parses.
package configfile

import (
	"io"
	"os"

	"github.com/boomgate/boomgate/internal/bounds"
)

// Load parses the file at path. It reads no more than the parser needs to refuse an oversize one.
func Load[T any](path string, parse func(name string, data []byte) (*T, error)) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, bounds.MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}
