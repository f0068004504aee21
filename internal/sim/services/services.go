// Package services starts real servers for tests, on loopback. A missing program is an error, never a skip.
package services

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
)

// Find locates a program on PATH, or in the folders matching a pattern, where Debian keeps servers.
func Find(name, folders string) (string, error) {
	elsewhere, _ := filepath.Glob(filepath.Join(folders, name)) // The patterns are constants.
	slices.Reverse(elsewhere)
	for _, candidate := range append([]string{name}, elsewhere...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed; run make deps", name)
}
