// Package jsoncamera reads plates from Boomgate's own JSON body, which any
// camera with an editable template, or a small program, can post.
package jsoncamera

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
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

// members are all that a body may have, so that a misspelt one is an error and
// not a heartbeat. device_name is ignored: Milesight's heartbeat is only that.
var members = []string{"plate", "time", "confidence", "track", "direction", "picture", "replay", "device_name"}

func parse(document []byte, zone *time.Location) (push.Message, error) {
	var body map[string]push.Scalar
	if json.Unmarshal(document, &body) != nil || body == nil {
		return push.Message{}, push.NotA("a JSON object of strings, numbers and booleans")
	}
	for name := range body {
		if !slices.Contains(members, name) {
			return push.Message{}, fmt.Errorf("a member that is not one of %s; check its template", strings.Join(members, ", "))
		}
	}
	plate, isCar := body["plate"]
	switch {
	case body["replay"].IsTrue():
		return push.Message{Kind: push.Stored}, nil
	case !isCar:
		return push.Message{Time: body["time"].Time(zone)}, nil
	}
	return push.Message{
		Kind: push.Car, Time: body["time"].Time(zone), Track: body["track"].String(), Plate: plate.String(),
		Confidence: body["confidence"], Direction: body["direction"].String(), Picture: body["picture"].String(),
	}, nil
}
