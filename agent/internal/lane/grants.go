package lane

import (
	"cmp"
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
	// dawdle is how long a car that is let through may take to reach the arming loop, or to reverse off it.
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
	// at is when it was decided, came to the head of the queue or was pulsed, whichever was last.
	at              time.Duration
	pulsed, watched bool
	// armed says that its car has been on the arming loop, and away that it left that, at left, for no other.
	armed, away bool
	left        time.Duration
	// retreated says that the safety loop cleared with the arming loop still held: by this car, or by the next.
	retreated bool
	// shadowed says that it may have gone through nose to tail with the car ahead.
	shadowed bool
	// spent says that it had a pulse, and that another car's passing then lowered the arm.
	spent bool
}

// watched reports whether a loop will show what becomes of a grant.
func (s *step) watched() bool { return s.Safety != NoLoop }

// lift lets the car at the arm through. Its pulse waits for the car ahead,
// whose passing would lower the arm, unless the barrier counts pulses.
func (s *step) lift(why verdict.Verdict, c claim) {
	car := &s.Car
	g := grant{
		claim: c, serial: car.Serial, read: car.Read, plate: car.Plate, stay: car.Stay,
		at: s.Uptime, watched: s.watched(),
	}
	s.grants = slices.DeleteFunc(slices.Clone(s.grants), func(other grant) bool {
		return other.serial == g.serial || g.passage != uuid.Nil && other.passage == g.passage
	})
	g.pulsed = why == verdict.ByStaff || why == verdict.Emergency || s.Holding || s.staysUp() || !g.watched || len(s.grants) == 0

	s.Turn++
	car.Verdict, car.Arm, car.lastSeen = why, Next, s.Uptime
	s.approach.leaving = true
	if g.plate != "" {
		s.noteOpening(opening{grant: g, lastRead: s.Uptime, named: car.named, retried: why == verdict.ReadAgain})
	}
	if g.pulsed {
		s.pulse(g.serial)
	}
	if g.watched {
		s.grants = append(s.grants[max(0, len(s.grants)+1-maxGrants):], g)
		s.watchGrants()
	} else {
		s.approach.explained = true
		s.approach.expected++
	}
}

func (s *step) pulse(serial uint64) {
	s.Pulse, s.pulsing = true, serial
	s.barrier.pulsed, s.barrier.rising = s.Uptime, true
	s.setArm(serial, Lifting)
}

// grantOf returns the grant of a car that is still to pass.
func (s *State) grantOf(serial uint64) (g grant, pending bool) {
	if i := slices.IndexFunc(s.grants, func(g grant) bool { return g.serial == serial }); i >= 0 {
		return s.grants[i], true
	}
	return grant{}, false
}

// changeGrants edits a copy, since the state that Step was given shares the queue.
func (s *step) changeGrants(change func(place int, g *grant)) {
	s.grants = slices.Clone(s.grants)
	for i := range s.grants {
		change(i, &s.grants[i])
	}
}

// dropGrant stops following a car. Unless more is recorded, its passage stays unconfirmed.
func (s *step) dropGrant(serial uint64) {
	wasFirst := len(s.grants) > 0 && s.grants[0].serial == serial
	s.grants = slices.DeleteFunc(slices.Clone(s.grants), func(g grant) bool { return g.serial == serial })
	if wasFirst && len(s.grants) > 0 {
		s.grants[0].at = s.Uptime
	}
}

func (s *step) confirm(g grant) {
	s.dropGrant(g.serial)
	if g.passage != uuid.Nil {
		s.recordFor(g.stay, fact.Passed{Lane: s.ID, Of: g.passage}, fact.Personal{Plate: g.plate})
		g.missed = cmp.Or(g.missed, s.endMissed(g.replaces, g.plate))
	}
	s.changeOpening(g.serial, func(o *opening) { o.claim, o.passed, o.gone = g.claim, true, true })
}

// void takes back a passage that was never made. At an exit the stay and its payment remain.
func (s *step) void(g grant) {
	if g.passage != uuid.Nil {
		s.recordFor(g.stay, fact.BackedOut{Lane: s.ID, Voids: g.passage}, fact.Personal{Plate: g.plate})
	}
	s.undoMissed(g)
	s.Troubles.SparePulse = s.Troubles.SparePulse || g.pulsed && !g.retreated && s.wiring.CountsPulses && !s.Holding
	s.forget(g)
}

// undoMissed opens again the earlier stay that was ended for a grant.
func (s *step) undoMissed(g grant) {
	if g.missed != uuid.Nil {
		s.recordFor(g.replaces, fact.Undone{Of: g.missed}, fact.Personal{Plate: g.plate})
	}
}

// forget makes the next read of a car a fresh one.
func (s *step) forget(g grant) {
	s.dropGrant(g.serial)
	s.forgetOpening(g.serial)
	if s.Car.Serial == g.serial {
		s.depart()
	}
}

// watchGrants follows the first car in the queue, and pulses for the next when its turn comes.
func (s *step) watchGrants() {
	if len(s.grants) == 0 {
		return
	}
	if first := s.grants[0]; first.pulsed {
		s.follow(first)
	} else if s.Uptime-first.at >= moveUp {
		s.neverCame(first)
	}
	s.pulseNext()
}

// follow settles what became of the car that the arm is up for, where no crossing has.
func (s *step) follow(first grant) {
	waited := s.Uptime - first.at
	followed := len(s.grants) > 1 || s.Car.Waiting() && s.Car.Plate != ""
	onLoop := s.Arming == Occupied
	switch {
	case !s.watched():
		s.dropGrant(first.serial)
	case first.retreated && !first.away && followed:
		// It was another car that held the arming loop.
		s.confirm(first)
	case onLoop && !first.armed && waited < dawdle:
		s.changeGrants(func(place int, g *grant) { g.armed = g.armed || place == 0 })
	case s.Safety == Occupied:
	case first.away:
		// On the loop again, with no other car read, it may only have shuffled.
		if s.Uptime-first.left >= backOutAfter && (!onLoop || followed) {
			s.backedOut(first)
		}
	case followed && !first.armed && s.Arming != NoLoop && waited >= dawdle,
		waited >= s.wiring.PassWithin && (!onLoop || first.retreated || len(s.grants) > 1):
		s.dropGrant(first.serial)
	}
}

// neverCame gives up on a car that did not move up for its pulse.
func (s *step) neverCame(g grant) {
	if g.shadowed {
		s.forget(g)
	} else {
		s.void(g)
	}
}

// backedOut suspects the safety loop before it voids one car after another.
func (s *step) backedOut(g grant) {
	if s.crossing.missed++; s.crossing.missed >= silentAfter {
		s.Troubles.SafetySilent = true
		s.dropGrant(g.serial)
		return
	}
	s.void(g)
}

func (s *step) pulseNext() {
	i := slices.IndexFunc(s.grants, func(g grant) bool { return !g.pulsed })
	if i < 0 || s.Pulse || s.Arming == Clear {
		return
	}
	next := s.grants[i]
	// A safety loop that sticks must not hold the queue until it is found out.
	stuck := s.Safety == Occupied && s.Uptime-s.safety.since >= s.wiring.PassWithin
	if i > 0 && !stuck || next.spent && s.Arming != Occupied {
		return
	}
	if next.spent {
		s.recordFor(next.stay, fact.Opened{Lane: s.ID, Reason: fact.ReasonReadAgain}, fact.Personal{Plate: next.plate})
	}
	s.changeGrants(func(place int, g *grant) {
		if place == i {
			g.pulsed, g.at = true, s.Uptime
		}
	})
	s.approach.leaving = true
	s.pulse(next.serial)
}
