// Package lane decides what one lane does. It is pure: Step is told the time and
// shown the stays, and returns what to record and whether to pulse.
package lane

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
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
	// readWithin is how long a camera is given to read a car that is there.
	readWithin = 5 * time.Second
	// longAgo is an uptime before any that a step sees.
	longAgo = -24 * time.Hour
)

// State is a lane between two steps. It is a value: Step never changes the one it is given.
type State struct {
	Gate, ID  string
	Direction config.Direction
	Shown

	wiring         config.Lane
	arming, safety detector
	approach       approach
	crossing       crossing
	barrier        barrier
	// openings lists the cars that the arm was lifted for, and grants those still to pass. Both run from the oldest.
	openings []opening
	grants   []grant
	// pulsing is the Serial of the car that the last pulse was for.
	pulsing uint64
	// trial says that the last step was an installer's pulse, which is for no car.
	trial bool
	// engagedUntil is how long this lane has a shared arm to itself.
	engagedUntil time.Duration
	holdEnds     time.Duration
}

// Shown is the part of a lane that people see.
type Shown struct {
	// Car is the one at the arm, or the last let through. Its Verdict is empty if there is none.
	Car Car
	// Behind was read while another car had the lane. Its Plate is empty if none was.
	Behind Read
	// Turn rises with each new car and each pulse, so a command meant for an earlier one can be told.
	Turn           uint64
	Arming, Safety Loop
	Position       Position
	Troubles       Troubles
	// Hold is zero unless the lane is held open. Holding says that it is in force, so that a pulse means a held contact.
	// HeldUp says that the contact is in fact held, which after a restart or a fault it is not until the next car.
	Hold            Hold
	Holding, HeldUp bool
}

// Troubles are what a lane wants a person to know.
type Troubles struct {
	Help, LongWait bool
	// SafetySilent is a safety loop that several cars in a row have not tripped.
	ArmingStuck, SafetyStuck, SafetySilent bool
	// ArmFault is an arm at both of its limits, or at neither for too long.
	NotRising, ArmFault, Uncommanded bool
	// SparePulse is a counting barrier that holds a pulse for a car that never passed.
	SparePulse bool
	Tailgate   bool
}

// New returns an idle lane. It remembers no car, so nothing can move the arm at start.
func New(gate string, wiring config.Lane) State {
	return State{
		Gate: gate, ID: wiring.ID, Direction: wiring.Direction, wiring: wiring,
		approach: approach{cleared: longAgo}, barrier: barrier{pulsed: longAgo}, crossing: crossing{ended: longAgo},
	}
}

// LooksLike reports whether two states would be shown alike.
func (s State) LooksLike(other State) bool {
	s.Car.lastSeen = other.Car.lastSeen
	return s.Shown == other.Shown
}

// Car is what a lane knows of one car.
type Car struct {
	// Read is the camera's last word on it.
	Read Read
	// Plate is the one that it is taken to have, which can be a stay code. Match says why, where that is not the one read.
	Plate plate.Plate
	Match fact.Match
	// Candidates are the cars inside that it may be, the likeliest first.
	Candidates [3]plate.Plate
	// Serial tells it from the lane's other cars.
	Serial   uint64
	Stay     uuid.UUID
	Verdict  verdict.Verdict
	Due      money.Amount
	Currency money.Currency
	Arm      Arm
	// Pass is the standing of its pass, and DaysLeft is set where that is about to end.
	Pass     verdict.Standing
	DaysLeft int
	Booking  verdict.Booking
	// Twin is set at an entry, for a car with no good booking of its own.
	Twin BookedTwin

	arrived, lastSeen time.Duration
	// queued says that the arming loop is held by the car ahead, which was let through.
	queued bool
	// named says that staff have said which car it is.
	named bool
	// doubtful says that there may be no car, so no remedy may open for it.
	doubtful bool
	// provisional says that its stay is one begun at an exit, for the flat fee or with a time that staff gave.
	provisional bool
	// paid says that its stay has had a payment or a waiver.
	paid bool
	// forced says that it has left the arming loop for the safety loop, and nosed that it has been on both.
	forced, nosed bool
}

// Waiting reports whether a car stands before a closed arm.
func (c Car) Waiting() bool { return c.Verdict != "" && c.Arm == Down }

// Arm is what the lane has asked of the barrier for a car.
type Arm string

const (
	Down Arm = ""
	// Next is a car whose pulse waits for the one ahead to pass.
	Next Arm = "next"
	// Lifting lasts from the decision to the end of the pulse.
	Lifting Arm = "lifting"
	Lifted  Arm = "lifted"
	// Failed is a pulse that is known not to have lifted the arm, and Unsure one that may have.
	Failed Arm = "failed"
	Unsure Arm = "unsure"
)

// World is all that a step may know beyond its lane.
type World struct {
	// Now prices stays. Uptime only rises, and measures waits.
	Now    time.Time
	Uptime time.Duration
	Policy *policy.Policy
	// Offline says that the gate has a cloud and has been out of touch with it for OfflineFor.
	Offline    bool
	OfflineFor time.Duration
	Fire, Full bool
	// Opposite is the lane that shares this one's arm, or nil.
	Opposite *State

	// Latest returns a plate's latest stay, and StayByID any listed one. Both return nil if there is none.
	Latest   func(plate.Plate) *stay.Stay
	StayByID func(uuid.UUID) *stay.Stay
	// LastExit returns when a plate was last seen to leave, or zero.
	LastExit func(plate.Plate) time.Time
	// Nearest matches a read against the cars inside.
	Nearest func(plate.Plate) match.Result
	// Cover returns what its plate's pass does for a stay that need not be on record, or nil.
	Cover func(stay.Stay) *pass.Cover
	// Bays returns a plate's passes for bays, of the slots that end after an instant.
	Bays    func(plate.Plate, time.Time) pass.Bays
	Blocked func(plate.Plate) (reason string, blocked bool)
	NewID   func() uuid.UUID
}

// Actions is what a step asks for: record, and then pulse.
type Actions struct {
	Record []Draft
	Pulse  bool
	// IfRecorded makes the pulse depend on the commit. Otherwise the facts may wait in memory.
	IfRecorded bool
	// Refusal says why a command was not carried out.
	Refusal Refusal
}

// Refusal is empty for none.
type Refusal string

const (
	// Stale is a command that was meant for an earlier turn.
	Stale Refusal = "stale"
	// HasEntry and LeftSince refuse a Backdate.
	HasEntry  Refusal = "has_entry"
	LeftSince Refusal = "left_since"
)

// Draft is a fact without its time and author.
type Draft struct {
	ID, Stay uuid.UUID
	Body     fact.Body
	Personal fact.Personal
}
