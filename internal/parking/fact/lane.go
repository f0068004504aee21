package fact

import "github.com/google/uuid"

// Passed says that a loop saw the car of an entry or an exit go through.
type Passed struct {
	Lane string    `json:"lane"`
	Of   uuid.UUID `json:"of"`
}

// Crossed is a passage that the arm was not lifted for. It names the car that
// was waiting, if one was, and neither begins nor ends a stay.
type Crossed struct {
	Lane string `json:"lane"`
	// WrongWay says that the car reached the safety loop before the arming loop.
	WrongWay bool `json:"wrong_way,omitempty"`
	// Held says that the lane was being held open.
	Held bool `json:"held,omitempty"`
}

// Refused says that the plate in the fact's Personal was not let in. Its Note is the blocklist's.
type Refused struct {
	Lane   string `json:"lane"`
	Reason Reason `json:"reason"`
}

// Help says that a driver pressed a lane's help button.
type Help struct {
	Lane string `json:"lane"`
}

// Fire says that a gate's fire input has changed.
type Fire struct {
	Active bool `json:"active"`
}

func (Passed) Kind() Kind  { return KindPassed }
func (Crossed) Kind() Kind { return KindCrossed }
func (Refused) Kind() Kind { return KindRefused }
func (Help) Kind() Kind    { return KindHelp }
func (Fire) Kind() Kind    { return KindFire }

func (Passed) check(h Header) error { return needStay(h) }
func (Crossed) check(Header) error  { return nil }
func (Refused) check(Header) error  { return nil }
func (Help) check(Header) error     { return nil }
func (Fire) check(Header) error     { return nil }
