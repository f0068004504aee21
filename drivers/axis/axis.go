// Package axis reads plates from the HTTP push of AXIS License Plate Verifier.
package axis

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

// New returns a camera for settings that [config.ParseGate] has checked. It
// remembers recent records in memoryFile, so that none is read again after a restart.
func New(settings config.Camera, memoryFile string) drivers.Camera {
	return push.New(protocol, settings, memoryFile)
}

var protocol = push.Protocol{Parse: parse, IsDocument: func(f push.Field) bool { return f.Name == "event" }}

func parse(document []byte, zone *time.Location) (push.Message, error) {
	var event struct {
		Captured push.Scalar `json:"capture_timestamp"`

		PlateUTF8, PlateConfidence, CarState, CarID, CarMoveDirection push.Scalar
	}
	if len(document) > 0 && json.Unmarshal(document, &event) != nil {
		return push.Message{}, push.NotA("License Plate Verifier's JSON")
	}
	// A heartbeat has no state, and "lost" comes seconds after the car has gone.
	if !slices.Contains([]push.Scalar{"new", "update", "updated"}, event.CarState) {
		return push.Message{}, nil
	}
	return push.Message{
		Kind: push.Car, Time: event.Captured.Time(zone), Track: event.CarID.String(),
		Plate: event.PlateUTF8.String(), Confidence: event.PlateConfidence, Direction: event.CarMoveDirection.String(),
	}, nil
}
