package config

import (
	"maps"
	"slices"
)

// CodeReader is a keypad or a QR scanner on a serial port, at which drivers give pay codes.
type CodeReader struct {
	Serial
}

func (c *CodeReader) setDefaults() { c.Serial = defaultSerial() }

// CodeReaders returns those that the lane has, by their keys in the gate file.
func (l Lane) CodeReaders() map[string]*CodeReader {
	readers := map[string]*CodeReader{"keypad": l.Keypad, "scanner": l.Scanner}
	maps.DeleteFunc(readers, func(_ string, reader *CodeReader) bool { return reader == nil })
	return readers
}

func (l *Lane) checkCodeReaders(r *report, at key, taken claims) {
	readers := l.CodeReaders()
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		if readers[name].check(r, at.dot(name), taken); l.Direction != Exit {
			r.add(at.dot(name), "belongs at an exit")
		}
	}
}
