package fact

import (
	"encoding/json"
	"errors"

	"github.com/google/uuid"
)

// Kind names a type of body on the wire.
type Kind string

const (
	KindTariff    Kind = "tariff"
	KindEntered   Kind = "entered"
	KindWaiting   Kind = "waiting"
	KindBackedOut Kind = "backed_out"
	KindPaid      Kind = "paid"
	KindExited    Kind = "exited"
	KindJoined    Kind = "joined"
	KindOpened    Kind = "opened"
	KindPassed    Kind = "passed"
	KindCrossed   Kind = "crossed"
	KindRefused   Kind = "refused"
	KindHelp      Kind = "help"
	KindFire      Kind = "fire"
	KindCorrected Kind = "corrected"
	KindUndone    Kind = "undone"
	KindReviewed  Kind = "reviewed"
	KindCounted   Kind = "counted"
	KindPass      Kind = "pass"
	KindBlocked   Kind = "blocked"
	KindValidated Kind = "validated"
	KindRebilled  Kind = "rebilled"
	KindRefunded  Kind = "refunded"
)

// Body is what a fact says.
type Body interface {
	Kind() Kind
	check(Header) error
}

// Tariff carries a tariff to every store that may have to price a stay with it.
type Tariff struct {
	Rules json.RawMessage `json:"rules"`
}

// Unknown is a kind from a later version. It is kept and passed on.
type Unknown struct {
	Name Kind `json:"-"`
}

func (Tariff) Kind() Kind    { return KindTariff }
func (u Unknown) Kind() Kind { return u.Name }

var decoders = map[Kind]func([]byte) (Body, error){
	KindTariff:    decodeAs[Tariff],
	KindEntered:   decodeAs[Entered],
	KindWaiting:   decodeAs[Waiting],
	KindBackedOut: decodeAs[BackedOut],
	KindPaid:      decodeAs[Paid],
	KindExited:    decodeAs[Exited],
	KindJoined:    decodeAs[Joined],
	KindOpened:    decodeAs[Opened],
	KindPassed:    decodeAs[Passed],
	KindCrossed:   decodeAs[Crossed],
	KindRefused:   decodeAs[Refused],
	KindHelp:      decodeAs[Help],
	KindFire:      decodeAs[Fire],
	KindCorrected: decodeAs[Corrected],
	KindUndone:    decodeAs[Undone],
	KindReviewed:  decodeAs[Reviewed],
	KindCounted:   decodeAs[Counted],
	KindPass:      decodeAs[Pass],
	KindBlocked:   decodeAs[Blocked],
	KindValidated: decodeAs[Validated],
	KindRebilled:  decodeAs[Rebilled],
	KindRefunded:  decodeAs[Refunded],

	KindWaived:       decodeAs[Waived],
	KindExtended:     decodeAs[Extended],
	KindHeld:         decodeAs[Held],
	KindIdentified:   decodeAs[Identified],
	KindAcknowledged: decodeAs[Acknowledged],

	KindShiftOpened: decodeAs[ShiftOpened],
	KindShiftClosed: decodeAs[ShiftClosed],
	KindGap:         decodeAs[Gap],

	KindRetimed: decodeAs[Retimed],

	KindErased: decodeAs[Erased],
	KindWiped:  decodeAs[Wiped],

	KindDisowned: decodeAs[Disowned],

	KindBooked: decodeAs[Booked],
}

func decodeBody(kind Kind, encoded []byte) (Body, error) {
	if decode, known := decoders[kind]; known {
		return decode(encoded)
	}
	return Unknown{Name: kind}, nil
}

func decodeAs[B Body](encoded []byte) (Body, error) {
	var body B
	err := json.Unmarshal(encoded, &body)
	return body, err
}

func needStay(h Header) error {
	if h.Stay == uuid.Nil {
		return errors.New("it names no stay")
	}
	return nil
}

func (Unknown) check(Header) error { return nil }

func (t Tariff) check(Header) error {
	if len(t.Rules) == 0 {
		return errors.New("it has no rules")
	}
	return nil
}
