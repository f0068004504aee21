package wire

import (
	"time"

	"github.com/google/uuid"
)

// Watch asks a gate for its [LiveLanes], now and at each change.
type Watch struct {
	// ForMS is how long the request holds, in milliseconds.
	ForMS int64 `json:"for_ms"`
}

// LiveLanes is a gate's lanes as they are now.
type LiveLanes struct {
	Lanes []LiveLane `json:"lanes"`
}

// LiveLane is one lane. A loop or arm that is not wired has no state.
type LiveLane struct {
	ID string `json:"id"`
	// Direction is "entry" or "exit".
	Direction string `json:"direction"`
	// Turn changes with each car and each pulse, and is not reused after a restart.
	Turn uint64 `json:"turn"`
	// Car is the one at the arm, or the last let through. It is nil if there is none.
	Car *LiveCar `json:"car,omitempty"`
	// ArmingLoop and SafetyLoop are "clear" or "occupied".
	ArmingLoop string `json:"arming_loop,omitempty"`
	SafetyLoop string `json:"safety_loop,omitempty"`
	// ArmPosition is "up", "down", "moving" or, with a wiring fault, "both".
	ArmPosition string `json:"arm_position,omitempty"`
	// HeldUntil is set while a supervisor holds the lane open.
	HeldUntil time.Time `json:"held_until,omitzero"`
	// Help says that a driver's call is unanswered.
	Help bool `json:"help"`
}

// LiveCar is what a lane knows of a car.
type LiveCar struct {
	// Serial names the car in a [Fetch].
	Serial  uint64    `json:"serial"`
	Plate   string    `json:"plate"`
	Stay    uuid.UUID `json:"stay,omitzero"`
	Verdict string    `json:"verdict"`
	// Waiting says that it stands before a closed arm.
	Waiting bool `json:"waiting"`
	// Due is in minor units.
	Due      int64  `json:"due"`
	Currency string `json:"currency,omitempty"`
	// Arm is what was asked of the barrier for it: nothing, "next", "lifting", "lifted", "failed" or "unsure".
	Arm        string `json:"arm,omitempty"`
	HasPicture bool   `json:"has_picture"`
}

// Prepare announces a command, and is answered with [Ready]. It moves nothing, so it may be repeated.
type Prepare struct {
	Command uuid.UUID `json:"command"`
	Lane    string    `json:"lane"`
}

// Ready hands out the nonce that a [Command] needs. It is good for that command and lane alone, in this run of the gate.
type Ready struct {
	Command uuid.UUID `json:"command"`
	Nonce   string    `json:"nonce"`
}

// Action is what a command asks of a lane.
type Action string

// The actions.
const (
	// Open lifts the arm.
	Open Action = "open"
	// Acknowledge ends a help call.
	Acknowledge Action = "acknowledge"
)

// Command is carried out at most once, and is answered with [Done] as often as it is repeated.
type Command struct {
	ID    uuid.UUID `json:"id"`
	Nonce string    `json:"nonce"`
	// WithinMS counts from when the gate made the nonce, so no two clocks need agree.
	WithinMS int64  `json:"within_ms"`
	Action   Action `json:"action"`
	Author   string `json:"author"`
	Reason   string `json:"reason,omitempty"`
	// Turn is the one that the author saw. Without it, that of when the nonce was made holds.
	Turn *uint64 `json:"turn,omitempty"`
}

// Outcome is what became of a command.
type Outcome string

// The outcomes. After Stale, Expired and Refused nothing was done.
const (
	// Opened says that the reason was recorded and the arm pulsed.
	Opened Outcome = "opened"
	// Acknowledged says that the help call was ended.
	Acknowledged Outcome = "acknowledged"
	// Failed says that the gate tried, and the arm did not open or may not have.
	Failed Outcome = "failed"
	// Stale says that the lane had moved on to another turn.
	Stale Outcome = "stale"
	// Expired says that the command came too late.
	Expired Outcome = "expired"
	// Refused says that the gate has no such lane, or cannot do what was asked.
	Refused Outcome = "refused"
	// Unknown is the answer to a nonce that the gate does not know. An earlier run may have obeyed it.
	Unknown Outcome = "unknown"
)

// Done reports on a command.
type Done struct {
	Command uuid.UUID `json:"command"`
	Outcome Outcome   `json:"outcome"`
	Detail  string    `json:"detail,omitempty"`
}

// MaxPictureSize is the most bytes that a picture may have.
const MaxPictureSize = 8 << 20

// Picture names a stay's picture by Stay and Side, "entry" or "exit", or that of the car in a lane by Lane and Car.
type Picture struct {
	Stay uuid.UUID `json:"stay,omitzero"`
	Side string    `json:"side,omitempty"`
	Lane string    `json:"lane,omitempty"`
	Car  uint64    `json:"car,omitempty"`
}

// Fetch asks for the [Chunk] of a JPEG that begins at Offset.
type Fetch struct {
	Request uuid.UUID `json:"request"`
	Picture Picture   `json:"picture"`
	Offset  int64     `json:"offset"`
}

// Chunk is part of a picture.
type Chunk struct {
	Request uuid.UUID `json:"request"`
	// Size is that of the whole picture, or 0 if the gate does not have it.
	Size int64  `json:"size"`
	Data []byte `json:"data,omitempty"`
}
