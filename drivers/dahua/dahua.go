// Package dahua reads plates from the ITSAPI push of Dahua and Intelbras cameras.
package dahua

import (
	"cmp"
	"encoding/json"
	"errors"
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

var protocol = push.Protocol{Parse: parse}

const received = `{"Result":true}`

func parse(document []byte, zone *time.Location) (push.Message, error) {
	var post struct {
		Picture *struct {
			Plate     *struct{ IsExist, PlateNumber, Confidence push.Scalar }
			SnapInfo  struct{ AccurateTime, SnapTime, Direction push.Scalar }
			NormalPic struct{ Content string }
		}
	}
	if json.Unmarshal(document, &post) != nil {
		return push.Message{}, push.NotA("ITSAPI's JSON")
	}
	// KeepAlive and DeviceInfo have no picture.
	if post.Picture == nil {
		return push.Message{Reply: received}, nil
	}
	plate, snap := post.Picture.Plate, post.Picture.SnapInfo
	if plate == nil {
		return push.Message{}, errors.New("a record with no Plate; check that the plate number is among the fields that it uploads")
	}
	return push.Message{
		Kind: push.Car, Time: cmp.Or(snap.AccurateTime, snap.SnapTime).Time(zone),
		Plate: plate.PlateNumber.String(), NoPlate: plate.IsExist != "" && !plate.IsExist.IsTrue(), Confidence: plate.Confidence,
		Direction: snap.Direction.String(), Picture: post.Picture.NormalPic.Content, Reply: received,
	}, nil
}
