package push

import (
	"fmt"
	"maps"
	"time"

	"github.com/boomgate/boomgate/drivers"
)

// passageLife is how long a read's repeats and pictures are matched with it.
const passageLife = time.Minute

// sieve decides which records are news of a car that is in the lane now. It does no I/O.
type sieve struct {
	memory   memory
	clock    cameraClock
	started  time.Time
	passages map[string]*passage
}

// passage is the latest read of one track.
type passage struct {
	read     drivers.Read
	at       time.Time
	pictured bool
}

func newSieve(m memory, maxAge time.Duration, now time.Time) *sieve {
	return &sieve{memory: m, clock: cameraClock{maxAge: maxAge, behind: m.Behind}, started: now, passages: map[string]*passage{}}
}

// admit reports whether a message is a read. The problem is for a record that may have been a waiting car's.
func (s *sieve) admit(m Message, read drivers.Read, now time.Time) (isRead bool, problem error) {
	maps.DeleteFunc(s.passages, func(_ string, p *passage) bool { return now.Sub(p.at) > passageLife })
	tellsTime := m.Kind == Car || m.Kind == Alive && !m.Time.IsZero()
	if !tellsTime || !s.memory.note(fingerprintOf(m)) {
		return false, nil
	}
	age, timely := s.clock.age(m.Time, now)
	s.memory.Behind = s.clock.behind
	switch {
	case m.Kind != Car:
		return false, nil
	case !timely:
		return false, untimely(age, s.clock.maxAge)
	case age > now.Sub(s.started):
		// The camera kept it while the agent was away, and staff may have dealt with the car.
		return false, nil
	}
	earlier := s.passages[read.Track]
	if earlier != nil && !corrects(read, earlier.read) {
		return false, nil
	}
	pictured := read.Picture != nil || earlier != nil && earlier.pictured
	read.Picture = nil
	s.passages[read.Track] = &passage{read, now, pictured}
	return true, nil
}

// corrects counts a surer read as news, since the earlier may have been under min_confidence.
func corrects(read, earlier drivers.Read) bool {
	return read.Text != earlier.Text || read.NoPlate != earlier.NoPlate || read.Leaving != earlier.Leaving || read.Confidence > earlier.Confidence
}

// untimely leaves out the age, so that a backlog is one report and not thousands.
func untimely(age, maxAge time.Duration) error {
	side := "past"
	if age < 0 {
		side = "future"
	}
	return fmt.Errorf("ignored a record dated over %v in the %s; unless the camera was sending a backlog, check its clock and time_zone", maxAge, side)
}

// wantsPicture is true once for a track that was read without a picture.
func (s *sieve) wantsPicture(track string) bool {
	p := s.passages[track]
	if p == nil || p.pictured {
		return false
	}
	p.pictured = true
	return true
}
