// Package platerecognizer reads plates from the webhook of Plate Recognizer Stream.
package platerecognizer

import (
	"encoding/json"
	"math"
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

var protocol = push.Protocol{Parse: parse, IsDocument: func(f push.Field) bool { return f.Name == "json" }}

// result is one vehicle. Where Stream is set to detect vehicles, its plate is an object or null.
type result struct {
	Plate json.RawMessage
	Score push.Scalar
	Box   box
}

type box struct{ XMin, XMax float64 }

type sighting struct {
	Value string
	Score push.Scalar
	width float64
}

func parse(document []byte, zone *time.Location) (push.Message, error) {
	var post struct {
		Hook struct{ Event string }
		Data json.RawMessage
	}
	var data struct {
		Timestamp push.Scalar
		Results   []result
	}
	wrong := push.NotA("a Stream webhook")
	if json.Unmarshal(document, &post) != nil {
		return push.Message{}, wrong
	}
	if post.Hook.Event != "recognition" {
		return push.Message{}, nil
	}
	if json.Unmarshal(post.Data, &data) != nil {
		return push.Message{}, wrong
	}
	if len(data.Results) == 0 {
		return push.Message{}, nil
	}
	// The widest plate is the nearest, so a car further back does not open the arm for the one in front.
	nearest := sighting{width: math.Inf(-1)}
	for _, r := range data.Results {
		seen, ok := r.sighting()
		if !ok {
			return push.Message{}, wrong
		}
		if seen.width > nearest.width {
			nearest = seen
		}
	}
	return push.Message{Kind: push.Car, Time: data.Timestamp.Time(zone), Plate: strings.ToUpper(nearest.Value), Confidence: nearest.Score}, nil
}

func (r result) sighting() (seen sighting, ok bool) {
	if json.Unmarshal(r.Plate, &seen.Value) == nil {
		seen.Score, seen.width = r.Score, r.Box.XMax-r.Box.XMin
		return seen, true
	}
	var plate struct {
		Box   box
		Props struct{ Plate []sighting }
	}
	if json.Unmarshal(r.Plate, &plate) != nil {
		return seen, false
	}
	if candidates := plate.Props.Plate; len(candidates) > 0 {
		seen = candidates[0]
	}
	seen.width = plate.Box.XMax - plate.Box.XMin
	return seen, true
}
