// Package ids makes the identifiers of facts and stays.
package ids

import "github.com/google/uuid"

// New returns a UUIDv7. These rise with time, which keeps the stores' indexes compact.
func New() uuid.UUID {
	return uuid.Must(uuid.NewV7()) // It fails only if crypto/rand does, which Go treats as fatal.
}
