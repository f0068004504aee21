package rig

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Scratch is a temporary folder and the things that must be stopped before it goes.
type Scratch struct {
	Dir   string
	stops []Stop
}

// NewScratch makes a folder within parent, or within the system's temporary folder if that is empty.
func NewScratch(parent string) (*Scratch, error) {
	dir, err := os.MkdirTemp(parent, "boomgate-")
	return &Scratch{Dir: dir}, err
}

func (s *Scratch) Path(name string) string { return filepath.Join(s.Dir, name) }

func (s *Scratch) OnClose(stop Stop) { s.stops = append(s.stops, stop) }

// Close stops things in the reverse of their order, and removes the folder.
func (s *Scratch) Close() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	return errors.Join(err, os.RemoveAll(s.Dir))
}
