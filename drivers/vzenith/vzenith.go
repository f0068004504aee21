// Package vzenith reads plates from the HTTP push of Vzenith (臻识) cameras.
package vzenith

import (
	"encoding/json"
	"fmt"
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

// Heartbeats are forms that hold the camera's own password, so no field of a form is looked at.
var protocol = push.Protocol{Parse: parse, HeartbeatGap: 200 * time.Millisecond}

const (
	noPlate = "_无_"

	typeFake, typeNoPlate = "29", "31"

	triggerLingering, triggerLingeringEnded, triggerTurnedBack = "64", "65", "66"

	// An "info" of "ok" would mean "open the gate".
	replyToLive   = `{"Response_AlarmInfoPlate":{"info":"no","plateid":%d}}`
	replyToStored = `{"Response_AlarmInfoPlate":{"ContinuePushOffline":{"plateid":%d,"continue":1}}}`
)

type plateResult struct {
	License, Confidence, Type, Direction, TriggerType, PlateID, IsOffline push.Scalar

	IsFake    push.Scalar `json:"is_fake_plate"`
	TimeStamp struct {
		Timeval struct{ Sec, Usec push.Scalar }
	}
	ImageFile string
}

func parse(document []byte, _ *time.Location) (push.Message, error) {
	var post struct {
		AlarmInfoPlate *struct {
			Result struct{ PlateResult plateResult }
		}
	}
	if len(document) > 0 && json.Unmarshal(document, &post) != nil {
		return push.Message{}, push.NotA("Vzenith's JSON")
	}
	if post.AlarmInfoPlate == nil {
		return push.Message{}, nil
	}
	result := post.AlarmInfoPlate.Result.PlateResult
	id, _ := result.PlateID.Int()
	if result.IsOffline.IsTrue() {
		return push.Message{Kind: push.Stored, Reply: fmt.Sprintf(replyToStored, id)}, nil
	}
	message := push.Message{Reply: fmt.Sprintf(replyToLive, id)}
	if result.TriggerType == triggerLingering || result.TriggerType == triggerLingeringEnded {
		return message, nil
	}
	message.Kind, message.Plate, message.Confidence = push.Car, result.License.String(), result.Confidence
	message.NoPlate = message.Plate == noPlate || result.Type == typeNoPlate || result.Type == typeFake || result.IsFake.IsTrue()
	message.Direction, message.Leaving = result.Direction.String(), result.TriggerType == triggerTurnedBack
	message.Picture = result.ImageFile
	// A camera that stores no records may give them all the id 0.
	if id != 0 {
		message.Track = result.PlateID.String()
	}
	if seconds, ok := result.TimeStamp.Timeval.Sec.Int(); ok {
		microseconds, _ := result.TimeStamp.Timeval.Usec.Int()
		message.Time = time.Unix(seconds, microseconds%1e6*1e3)
	}
	return message, nil
}
