package lane

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Hold keeps the arm up, and lets every car through free, until a time. A zero Until ends a hold.
type Hold struct {
	Until      time.Time
	By, Reason string
}

// Resume takes up, at start, a hold that was recorded at Since. The arm stays down until a car comes.
type Resume struct {
	Hold
	Since time.Time
}

// BoardReset says that the board of the lane's arm has failed or come back, either of which opens its contacts.
type BoardReset struct{}

func (BoardReset) apply(s *step) { s.barrier.held = false }

func (h Hold) apply(s *step) {
	// The same hold again is a repeat, unless it has left the arm down.
	if h.Until.Equal(s.Hold.Until) && s.HeldUp == s.Holding {
		return
	}
	s.by = h.By
	s.recordFor(uuid.Nil, fact.Held{Lane: s.ID, Until: h.Until.UTC()}, fact.Personal{Note: h.Reason})
	Resume{Hold: h, Since: s.Now}.apply(s)
	if !s.Holding || s.yields() {
		return
	}
	if s.Car.Waiting() && s.Car.Plate != "" {
		s.decide()
	}
	if !s.Pulse {
		s.pulse(0)
	}
}

func (r Resume) apply(s *step) {
	// A clock that is set back must not lengthen it.
	s.Hold, s.holdEnds = r.Hold, s.Uptime+max(min(r.Until.Sub(s.Now), r.Until.Sub(r.Since)), 0)
	s.watchHold()
}

// watchHold ends a hold at its time, and suspends an entry's during a fire, unless cars also leave by its arm.
func (s *step) watchHold() {
	if !s.Now.Before(s.Hold.Until) || s.Uptime >= s.holdEnds {
		s.Hold = Hold{}
	}
	s.Holding = !s.Hold.Until.IsZero() && (!s.Fire || s.Direction == config.Exit || s.Opposite != nil)
	s.barrier.held = s.barrier.held && s.Holding
	s.HeldUp = s.barrier.held || s.Holding && s.Opposite != nil && s.Opposite.barrier.held
}

// staysUp reports whether one car's passing leaves the arm up for the next that was let through.
func (s *step) staysUp() bool { return s.wiring.CountsPulses || s.HeldUp }
