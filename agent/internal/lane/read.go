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

const (
	// inView is how long after a car's last read a doubtful one is taken for the same car.
	inView = 10 * time.Second
	// maxOpenings is far more cars than can still be in a camera's view.
	maxOpenings = 64
)

// Read is a camera's report. Plate is empty where it saw a car but no plate.
type Read struct {
	Plate plate.Plate
	// Text is the camera's spelling, and Track its id for the passage, if it has one.
	Text, Track string
	Confidence  float64
	// Leaving says that the car is reversing away.
	Leaving bool
}

func (r Read) sameTrack(other Read) bool { return r.Track != "" && r.Track == other.Track }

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
	// It names no car, so it displaces none that is waiting.
	if s.Car.Waiting() {
		s.Car.lastSeen = s.Uptime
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
	car := s.Car
	similar := match.SameCar(read.Plate, car.Read.Plate) || match.SameCar(read.Plate, car.Plate)
	// Two plates that are both inside are two cars, however alike.
	known := s.Direction == config.Exit && inside(s.Latest(read.Plate))
	certain := car.Stay != uuid.Nil && car.Match != fact.MatchNear
	switch {
	case read.Plate == car.Read.Plate, read.Plate == car.Plate:
		if read.Plate == car.Plate && car.Match == fact.MatchNear {
			s.Car.Read, s.Car.Match = read, ""
		}
	case car.Verdict == verdict.Unread && (s.Arming == Occupied || s.Uptime-car.lastSeen < inView),
		read.sameTrack(car.Read) && !car.named && (known || !certain):
		s.reread(read)
	case s.Direction == config.Exit && !known && (similar || read.sameTrack(car.Read)):
		// A worse read of a car that has been placed changes nothing.
		if car.Stay == uuid.Nil && !car.named {
			s.reread(read)
		}
	case similar && !certain && !car.named && s.Direction == config.Exit:
		s.reread(read)
	case s.Arming == Occupied && !s.Policy.IsEmergency(read.Plate):
		// The car on the loop would take this one's opening.
		s.Behind = read
		return
	default:
		s.arrive(read)
	}
	s.decide()
}

// reread gives the waiting car another plate. It keeps its place and its waiting time.
func (s *step) reread(read Read) {
	s.Turn++
	s.Car = Car{Read: read, Plate: read.Plate, Serial: s.Car.Serial, arrived: s.Car.arrived, queued: s.Car.queued}
}

// opening is a car that the arm was lifted for.
type opening struct {
	grant
	lastRead time.Duration
	// gone says that the arming loop has cleared since.
	gone bool
}

func (s *State) forgetOpening(serial uint64) {
	s.openings = slices.DeleteFunc(slices.Clone(s.openings), func(o opening) bool { return o.serial == serial })
}

func (s *State) noteOpening(o opening) {
	kept := slices.DeleteFunc(slices.Clone(s.openings), func(other opening) bool { return other.serial == o.serial || other.plate == o.plate })
	s.openings = append(kept[max(0, len(kept)+1-maxOpenings):], o)
}

// openingOf finds, among a lane's recent openings, the one that a read surely is of.
func (s *step) openingOf(of *State, read Read) (opening, bool) {
	for _, o := range slices.Backward(of.openings) {
		named := read.Plate != "" && (read.Plate == o.plate || read.Plate == o.read.Plate)
		if s.Uptime-o.lastRead < of.wiring.RepeatWindow && (named || of == &s.State && read.sameTrack(o.read)) {
			return o, true
		}
	}
	return opening{}, false
}

// repeats reports whether a read is of a car that the arm has just been lifted
// for. The window slides, so a car that lingers in view never lifts it twice.
func (s *step) repeats(read Read) bool {
	o, found := s.openingOf(&s.State, read)
	if !found {
		if o, found = s.variantOfLast(read); !found {
			return false
		}
	}
	if s.Direction == config.Exit {
		// A stay whose match was undone is inside again, and its own plate is then another car's read.
		if latest := s.Latest(read.Plate); inside(latest) && (latest.ID != o.stay || read.Plate != o.read.Plate) && !read.sameTrack(o.read) {
			return false
		}
	} else if entered := s.StayByID(o.stay); entered != nil && !inside(entered) {
		return false
	} else if entered != nil && read.Plate != entered.Plate && read.Plate != o.read.Plate && (read.sameTrack(o.read) || read.Confidence > o.read.Confidence) {
		o = s.correct(o, read)
	}
	o.lastRead = s.Uptime
	s.noteOpening(o)
	return true
}

// variantOfLast tells a varying read of the last car from a read of the next. A mistake at an
// entry would lose a stay, so there it takes a loop's word that the car has not moved on.
func (s *step) variantOfLast(read Read) (opening, bool) {
	if len(s.openings) == 0 {
		return opening{}, false
	}
	last := s.openings[len(s.openings)-1]
	stillThere := s.Arming == Occupied && !last.gone && s.Uptime-last.lastRead < s.wiring.RepeatWindow
	if s.Direction == config.Entry {
		return last, stillThere && match.LookAlike(read.Plate, last.read.Plate)
	}
	// A plate that is waiting here is its own car's.
	if s.Car.Waiting() && (read.Plate == s.Car.Read.Plate || read.Plate == s.Car.Plate) {
		return last, false
	}
	mayBeThere := stillThere || s.Arming != Occupied && s.Uptime-last.lastRead < inView
	return last, mayBeThere && (match.SameCar(read.Plate, last.plate) || match.SameCar(read.Plate, last.read.Plate))
}

// correct gives a stay that has just begun the camera's better read.
func (s *step) correct(o opening, read Read) opening {
	if earlier := s.Latest(read.Plate); inside(earlier) {
		s.endMissed(earlier.ID)
	}
	s.recordFor(o.stay, fact.Corrected{}, fact.Personal{Plate: read.Plate})
	o.plate, o.read.Confidence = read.Plate, read.Confidence
	if s.Car.Serial == o.serial {
		s.Car.Plate, s.Car.Read = read.Plate, read
	}
	return o
}

func (s *step) readLeaving(read Read) {
	if car := s.Car; car.Waiting() && (read.Plate == car.Read.Plate || read.sameTrack(car.Read)) && s.Arming != Occupied {
		s.backOut()
		return
	}
	// Where there is a safety loop, it decides.
	if o, found := s.openingOf(&s.State, read); found && !o.watched {
		s.void(o.grant)
	}
}
