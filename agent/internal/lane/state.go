// Package lane decides what one lane does. It is pure: Step is told the time and
// shown the stays, and returns what to record and whether to pulse.
package lane

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

const (
	// forgetWaiting is how long a car counts as waiting with no read or loop to show that it is there.
	forgetWaiting = stay.Freeze
	// forgetPassed is how long a car that was let through stays on show.
	forgetPassed = 30 * time.Second
	// secondChance is how long a car that was let through can have the arm lifted again.
	secondChance = 10 * time.Minute
	// moveUp is how long the next car in the queue has to reach a loop that has cleared.
	moveUp = 15 * time.Second
	// maxOpenings is far more cars than can still be in a camera's view.
	maxOpenings = 64
)

// State is a lane between two steps. It is a value: Step never changes the one it is given.
type State struct {
	Gate, ID  string
	Direction config.Direction
	// Car is the one at the arm, or the last let through. Its Verdict is empty if there is none.
	Car Car
	// Turn rises with each new car and each pulse, so a command meant for an earlier one can be told.
	Turn           uint64
	Arming, Safety Loop

	repeatWindow time.Duration
	// openings lists the plates that the arm was lifted for, oldest first.
	openings []opening
	// behind was read while an unpaid car stood on the arming loop.
	behind Read
	// loopCleared is when the arming loop last went off.
	loopCleared time.Duration
	// leaving says that the arm has been lifted since then.
	leaving bool
}

// New returns an idle lane. It remembers no car, so nothing can move the arm at start.
func New(gate string, wiring config.Lane) State {
	return State{Gate: gate, ID: wiring.ID, Direction: wiring.Direction, repeatWindow: wiring.RepeatWindow}
}

// LooksLike reports whether two states would be shown alike.
func (s State) LooksLike(other State) bool {
	s.Car.lastSeen = other.Car.lastSeen
	return s.Car == other.Car && s.Turn == other.Turn && s.Arming == other.Arming && s.Safety == other.Safety
}

// Car is what a lane knows of one car.
type Car struct {
	Read
	Stay     uuid.UUID
	Verdict  verdict.Verdict
	Due      money.Amount
	Currency money.Currency
	Arm      Arm

	arrived, lastSeen time.Duration
	// queued says that the arming loop is held by the car ahead, which was let through.
	queued bool
}

// Waiting reports whether a car stands before a closed arm.
func (c Car) Waiting() bool { return c.Verdict != "" && c.Arm == Down }

// waitingToPay reports whether the waiting car's plate names a stay, and so is no misread.
func (c Car) waitingToPay() bool {
	return c.Waiting() && (c.Verdict == verdict.Unpaid || c.Verdict == verdict.Unpriced)
}

// Arm is what the lane has asked of the barrier for a car.
type Arm string

const (
	Down Arm = ""
	// Lifting lasts from the decision to the end of the pulse.
	Lifting Arm = "lifting"
	Lifted  Arm = "lifted"
	// Failed is a pulse that is known not to have reached the barrier, and Unsure one that may have.
	Failed Arm = "failed"
	Unsure Arm = "unsure"
)

// Loop is a loop detector's state.
type Loop string

const (
	// NoLoop is one that is not wired, or whose board is away.
	NoLoop   Loop = ""
	Clear    Loop = "clear"
	Occupied Loop = "occupied"
)

type opening struct {
	plate    plate.Plate
	stay     uuid.UUID
	lastRead time.Duration
}

func (s *State) forgetOpening(p plate.Plate) {
	s.openings = slices.DeleteFunc(slices.Clone(s.openings), func(o opening) bool { return o.plate == p })
}

func (s *State) noteOpening(o opening) {
	s.forgetOpening(o.plate)
	s.openings = append(s.openings[max(0, len(s.openings)+1-maxOpenings):], o)
}

// World is all that a step may know beyond its lane.
type World struct {
	// Now prices stays. Uptime only rises, and measures waits.
	Now    time.Time
	Uptime time.Duration
	Policy *policy.Policy
	// Offline says that the gate has a cloud and has been out of touch with it for OfflineFor.
	Offline    bool
	OfflineFor time.Duration
	// Latest returns a plate's latest stay, or nil.
	Latest func(plate.Plate) *stay.Stay
	NewID  func() uuid.UUID
}

// Actions is what a step asks for: record, and then pulse.
type Actions struct {
	Record []Draft
	Pulse  bool
	// IfRecorded makes the pulse depend on the commit. Otherwise the facts may wait in memory.
	IfRecorded bool
	// Stale says that a command was meant for an earlier turn, and was not carried out.
	Stale bool
}

// Draft is a fact without its id, time and author.
type Draft struct {
	Stay     uuid.UUID
	Body     fact.Body
	Personal fact.Personal
}
