package control

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
)

// sighting is a read with its picture or, if late, a picture that followed the read of its track.
type sighting struct {
	read    lane.Read
	picture []byte
	late    bool
}

// snapshot is the picture of the lane's car with this Serial.
type snapshot struct {
	serial uint64
	jpeg   []byte
}

// see handles the read first, so that no picture delays an arm.
func (r *runner) see(s sighting) {
	if !s.late {
		_ = r.handle(s.read) // The lane's state and alarms show any failure.
	}
	car := r.state.Car
	ofCar := s.read.Track == car.Read.Track && (s.late || s.read.Plate == car.Read.Plate)
	if len(s.picture) > 0 && car.Verdict != "" && ofCar && !s.read.Leaving {
		r.snapshot.Store(&snapshot{car.Serial, s.picture})
		r.keepPicture()
		r.Shown.Ring()
	}
}

// keepPicture files the picture once it is settled which stay its car has.
func (r *runner) keepPicture() {
	car, shot := r.state.Car, r.snapshot.Load()
	if shot == nil || shot == r.kept || shot.serial != car.Serial || car.Stay == uuid.Nil || car.Waiting() {
		return
	}
	side := evidence.Entry
	if r.wiring.Direction == config.Exit {
		side = evidence.Exit
	}
	r.kept = shot
	r.Pictures.Save(car.Stay, side, shot.jpeg)
}

// CarPicture returns the JPEG of the lane's car with this Serial, or nil.
func (c *Control) CarPicture(laneID string, serial uint64) []byte {
	if r := c.runner(laneID); r != nil {
		if shot := r.snapshot.Load(); shot != nil && shot.serial == serial {
			return shot.jpeg
		}
	}
	return nil
}

// FiledUnder returns the stay that has a stay's picture. That is another for an exit which the cloud joined to it.
func (c *Control) FiledUnder(id uuid.UUID, side evidence.Side) uuid.UUID {
	if side == evidence.Exit {
		if s := c.Journal.Listed(id); s != nil && s.Exit != nil && s.Exit.JoinedFrom != uuid.Nil {
			return s.Exit.JoinedFrom
		}
	}
	return id
}
