// Package instant has min and max for times, which the built-in ones do not take.
package instant

import "time"

// Later returns a, unless b is after it.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier returns a, unless b is before it.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
