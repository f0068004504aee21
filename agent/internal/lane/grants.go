package lane

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

const (
	// backOutAfter is how long a car may be between the two loops.
	backOutAfter = 5 * time.Second
	// dawdle is how long a pulse waits for a car ahead that has not reached the arm.
	dawdle = 10 * time.Second
	// maxGrants is more cars than fit between a camera and its arm.
	maxGrants = 8
)

// claim is what was recorded for a passage, and must be confirmed or taken back.
type claim struct {
	// passage is the entry or the exit. It is nil for an opening with neither.
	passage uuid.UUID
	// replaces is the car's earlier stay, and missed the fact that ended that, if one has.
	replaces, missed uuid.UUID
}

// grant is one car's right to pass once.
type grant struct {
	claim
	serial uint64
	read   Read
	plate  plate.Plate
	stay   uuid.UUID
	// at is when it was decided, and then when it was pulsed.
	at              time.Duration
	pulsed, watched bool
	// armed says that its car has been on the arming loop.
	armed bool
	// retreated says that the safety loop cleared with the arming loop still held: by this car, or by the next.
	retreated bool
}

// watched reports whether a loop will show what becomes of a grant.
func (s *step) watched() bool { return s.Safety != NoLoop }

// lift lets the car at the arm through. Its pulse waits for the car ahead,
// whose passing would lower the arm, unless the barrier counts pulses.
func (s *step) lift(why verdict.Verdict, c claim) {
	car := &s.Car
	g := grant{claim: c, serial: car.Serial, read: car.Read, plate: car.Plate, stay: car.Stay, at: s.Uptime, watched: s.watched()}
	s.confirmRetreated(g)
	s.grants = slices.DeleteFunc(slices.Clone(s.grants), func(other grant) bool {
		return other.serial == g.serial || g.passage != uuid.Nil && other.passage == g.passage
	})
	now := why == verdict.ByStaff || why == verdict.Emergency || s.wiring.CountsPulses || len(s.grants) == 0

	s.Turn++
	car.Verdict, car.Arm, car.lastSeen = why, Next, s.Uptime
	s.approach.leaving, s.approach.explained = true, true
	s.approach.expected++
	if g.pulsed = now; now {
		s.pulse(g.serial)
	}
	if g.watched {
		s.grants = append(s.grants[max(0, len(s.grants)+1-maxGrants):], g)
	}
	if g.plate != "" {
		s.noteOpening(opening{grant: g, lastRead: s.Uptime})
	}
}

func (s *step) pulse(serial uint64) {
	s.Pulse, s.pulsing = true, serial
	s.barrier.pulsed, s.barrier.rising = s.Uptime, true
	s.setArm(serial, Lifting)
}

func (s *step) claimOf(serial uint64) claim {
	if i := slices.IndexFunc(s.grants, func(g grant) bool { return g.serial == serial }); i >= 0 {
		return s.grants[i].claim
	}
	return claim{}
}

func (s *step) dropGrant(serial uint64) {
	s.grants = slices.DeleteFunc(slices.Clone(s.grants), func(g grant) bool { return g.serial == serial })
}

// confirmRetreated settles the doubt: it was another car that held the arming loop, so the first has passed.
func (s *step) confirmRetreated(next grant) {
	if len(s.grants) > 0 && s.grants[0].retreated && s.grants[0].serial != next.serial && s.grants[0].stay != next.stay {
		s.confirm(s.grants[0])
	}
}

func (s *step) confirm(g grant) {
	s.dropGrant(g.serial)
	if g.passage != uuid.Nil {
		s.recordFor(g.stay, fact.Passed{Lane: s.ID, Of: g.passage}, fact.Personal{Plate: g.plate})
		s.endMissed(g.replaces)
	}
}

// void takes back a passage that was never made. At an exit the stay and its payment remain.
func (s *step) void(g grant) {
	s.dropGrant(g.serial)
	s.forgetOpening(g.serial)
	if g.passage != uuid.Nil {
		s.recordFor(g.stay, fact.BackedOut{Lane: s.ID, Voids: g.passage}, fact.Personal{Plate: g.plate})
	}
	if g.missed != uuid.Nil {
		s.recordFor(g.replaces, fact.Undone{Of: g.missed}, fact.Personal{Plate: g.plate})
	}
	s.Troubles.SparePulse = s.Troubles.SparePulse || g.pulsed && s.wiring.CountsPulses
	if s.Car.Serial == g.serial {
		s.depart()
	}
}

// watchGrants follows the first car in the queue, and pulses for the next when its turn comes.
func (s *step) watchGrants() {
	if len(s.grants) == 0 {
		return
	}
	s.grants = slices.Clone(s.grants)
	first := &s.grants[0]
	first.armed = first.armed || s.Arming == Occupied
	switch {
	case first.retreated && s.Car.Waiting() && s.Car.Plate != "":
		s.confirm(*first)
	case s.Safety == Occupied:
		return
	case first.pulsed && first.armed && s.Arming == Clear && s.Uptime-s.approach.cleared >= backOutAfter:
		s.backedOut(*first)
	case s.Uptime-first.at < s.wiring.PassWithin:
	case first.pulsed:
		// Nothing shows what became of it, so its passage stays unconfirmed.
		s.dropGrant(first.serial)
	default:
		s.void(*first)
	}
	s.pulseNext()
}

// backedOut suspects the safety loop before it voids one car after another.
func (s *step) backedOut(g grant) {
	if s.crossing.missed++; s.crossing.missed >= silentAfter {
		s.Troubles.SafetySilent = true
		s.dropGrant(g.serial)
		return
	}
	if s.watched() {
		s.void(g)
	}
}

func (s *step) pulseNext() {
	i := slices.IndexFunc(s.grants, func(g grant) bool { return !g.pulsed })
	if i < 0 || s.Pulse || s.Arming == Clear || i > 0 && s.watched() && s.Uptime-s.grants[i-1].at < dawdle {
		return
	}
	s.grants[i].pulsed, s.grants[i].at = true, s.Uptime
	s.approach.leaving = true
	s.pulse(s.grants[i].serial)
}
