// Package bounds has the limits that config shares with the code that checks facts and requests.
// Exported from config, their values would be promised, and could never be raised.
package bounds

import "time"

const (
	// MaxFileSize is the most bytes that a gate, lot or cloud file may have.
	MaxFileSize = 256 << 10
	// MaxPrice is in minor units. It keeps a century of one-second steps inside an int64.
	MaxPrice = 1_000_000_000
	// MaxShares bounds how finely a tariff's steps may, between them, divide a minor unit.
	MaxShares = 86_400
	// MaxValidation is the most time that one validation may give.
	MaxValidation = 366 * 24 * time.Hour
	// MaxEarlyEntry is how long before its slot a booking may become good.
	MaxEarlyEntry = 24 * time.Hour
)

// Shares returns into how many parts a minor unit must be cut for these steps to charge whole ones, if it is now cut into some.
func Shares(parts int64, every, by time.Duration) int64 {
	if by <= 0 || every < by {
		return parts
	}
	a, b := parts, int64(every/by)
	for b != 0 {
		a, b = b, a%b
	}
	return min(parts/a*int64(every/by), MaxShares+1)
}
