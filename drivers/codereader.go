package drivers

import "context"

// CodeReader is a keypad or a scanner, at which a driver gives a pay code.
type CodeReader interface {
	// Run reports to events until ctx ends, and then releases the device.
	Run(ctx context.Context, events CodeEvents)
}

// CodeEvents is where a reader reports. Its functions are called one at a time,
// never after Run has returned, and they return promptly.
type CodeEvents struct {
	// Typing gives what has been typed so far, whenever that changes.
	Typing func(text string)
	// Entered gives a finished entry, in UTF-8.
	Entered func(text string)
	// Health is as for [CameraEvents].
	Health func(error)
}
