package lane

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// inView is how long after a car's last read a doubtful one is taken for the same car.
const inView = 10 * time.Second

// Read is a camera's report. Plate is empty where it saw a car but no plate.
type Read struct {
	Plate plate.Plate
	// Text is the camera's spelling, and Track its id for the passage, if it has one.
	Text, Track string
	Confidence  float64
	// Leaving says that the car is reversing away.
	Leaving bool
}

func (read Read) sameTrack(other Read) bool { return read.Track != "" && read.Track == other.Track }

func (read Read) apply(s *step) {
	switch {
	case read.Leaving:
		s.readLeaving(read)
	case s.readOfOpposite(read):
	case read.Plate == "":
		s.readNoPlate(read)
	case s.repeats(read):
	case !s.Car.Waiting():
		s.arrive(read)
		s.decide()
	default:
		s.readWhileWaiting(read)
	}
}

func (s *step) decide() {
	s.Car.lastSeen, s.sighted = s.Uptime, true
	if s.Direction == config.Entry {
		s.enter()
	} else {
		s.readAtExit()
	}
}

func (s *step) readNoPlate(read Read) {
	s.forgetRefused()
	// It names no car, so it displaces none that is waiting.
	if s.Car.Waiting() {
		s.Car.lastSeen = s.Uptime
		if s.Car.Plate == "" && !s.Car.queued && s.Uptime-s.barrier.pulsed >= inView {
			s.Car.doubtful, s.sighted = false, true
			s.watchCar()
		}
		return
	}
	// A camera's last sight of a car that is driving off often has no plate.
	trailing := s.Arming == Occupied && s.approach.leaving
	if n := len(s.openings); n > 0 {
		if trailing || read.sameTrack(s.openings[n-1].read) {
			return
		}
		trailing = s.Arming == NoLoop && s.Uptime-s.openings[n-1].lastRead < inView
	}
	s.arrive(read)
	s.Car.Verdict, s.Car.doubtful, s.sighted = verdict.Unread, trailing, true
	s.watchCar()
}

func (s *step) readWhileWaiting(read Read) {
	switch car := s.Car; {
	case read.Plate == car.Plate && car.Match == fact.MatchNear:
		s.Car.Read, s.Car.Match, s.Car.nosed = read, "", false
	case read.Plate == car.Read.Plate, read.Plate == car.Plate:
		s.Car.nosed = false
	case s.ofWaitingCar(read):
		if s.improves(read) {
			s.reread(read)
		}
	case car.nosed:
		s.tailgated()
		s.arrive(read)
	case s.Arming == Occupied && !s.Policy.IsEmergency(read.Plate):
		// The car on the loop would take this one's opening.
		s.Behind = read
		return
	default:
		s.arrive(read)
	}
	s.decide()
}

// ofWaitingCar reports whether a read with other text is of the waiting car, and not of the next.
func (s *step) ofWaitingCar(read Read) bool {
	car := s.Car
	switch {
	case read.sameTrack(car.Read):
		return true
	case car.Read.Plate == "" && !car.named:
		return s.Arming == Occupied || s.Uptime-car.lastSeen < inView
	case s.Direction == config.Entry:
		stillThere := s.Arming == Occupied || car.refused() && s.Uptime-car.lastSeen < inView
		return stillThere && match.LookAlike(read.Plate, car.Read.Plate)
	case (car.named || car.Stay != uuid.Nil && car.Match != fact.MatchNear && !car.provisional) && inside(s.Latest(read.Plate)):
		// Two plates that are both inside are two cars, however alike.
		return false
	}
	return match.SameCar(read.Plate, car.Read.Plate) || match.SameCar(read.Plate, car.Plate) || slices.Contains(car.Candidates[:], read.Plate)
}

// improves reports whether another read of the waiting car should take the place of what is known.
func (s *step) improves(read Read) bool {
	switch car := s.Car; {
	case car.named:
		return false
	case car.refused():
		// It could otherwise wait for the camera to slip.
		return read.Confidence > car.Read.Confidence || s.Policy.IsEmergency(read.Plate)
	case car.Stay == uuid.Nil, s.Direction == config.Entry, s.Policy.IsEmergency(read.Plate), inside(s.Latest(read.Plate)):
		return true
	case car.provisional:
		near := s.Nearest(read.Plate)
		return near.Near && near.Match != car.Plate
	}
	return false
}

// reread gives the waiting car another plate. It keeps its place and its waiting time, and loses a provisional stay that is still unpaid.
func (s *step) reread(read Read) {
	if s.Car.provisional {
		if begun := s.StayByID(s.Car.Stay); inside(begun) && begun.Paid == 0 {
			s.record(fact.Undone{Of: begun.Entry.Fact}, "")
		}
	}
	s.Turn++
	s.Car = Car{Read: read, Plate: read.Plate, Serial: s.Car.Serial, arrived: s.Car.arrived, queued: s.Car.queued}
}

func (s *step) readLeaving(read Read) {
	names := func(earlier Read) bool { return read.Plate == earlier.Plate || read.sameTrack(earlier) }
	if names(s.Behind) {
		s.Behind = Read{}
	}
	if s.Car.Waiting() && names(s.Car.Read) && s.Arming != Occupied {
		s.backOut()
		return
	}
	switch o, found := s.openingOf(&s.State, read); {
	case !found:
	case !o.watched:
		s.void(o.grant)
	default:
		// Where there is a safety loop, it has the last word.
		s.changeGrants(func(_ int, g *grant) {
			if g.serial == o.serial && !g.away && s.Arming != Occupied {
				g.away, g.left = true, s.Uptime
			}
		})
	}
}
