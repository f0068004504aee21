// Package drivers holds the contracts between a gate and its hardware. Each
// protocol is a package below this one.
//
// Making a driver touches no hardware. Its Run opens the device, and keeps
// reopening it for as long as it is missing or broken.
package drivers

import "context"

// Camera reads plates in one lane.
type Camera interface {
	// Run reports to events until ctx ends, and then releases the device.
	Run(ctx context.Context, events CameraEvents)
}

// Checker is a driver whose settings refer to files, such as a password's.
type Checker interface {
	// Check reports a fault in those files, and opens no device.
	Check() error
}

// CameraEvents is where a camera reports. Its functions are called one at a
// time, never after Run has returned, and they return promptly.
type CameraEvents struct {
	Read func(Read)
	// Picture gives a JPEG of the scene that came after its read, which had the
	// same track. It may be nil.
	Picture func(track string, jpeg []byte)
	// Health is called with nil once the device works, and with an error that
	// an installer can act on whenever it stops working.
	Health func(error)
}

// Read is what a camera reported for one car.
type Read struct {
	// Text is the plate as the camera spelled it, in UTF-8.
	Text string
	// NoPlate says that the camera saw a car but could read no plate.
	NoPlate bool
	// Confidence runs from 0 to 1. A camera that gives none reports 1.
	Confidence float64
	// Track is the camera's own id for this car's passage, where it has one. A
	// later read with the same Track corrects the earlier. Ids can start
	// again when a camera restarts, so compare only recent ones.
	Track string
	// Picture is a JPEG of the scene, if the camera sent one with the read.
	Picture []byte
	// Leaving says that the car is moving away from the arm, which is never a reason to open.
	Leaving bool
}
