package duty

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Topic names a section of a report.
type Topic string

const (
	Manual      Topic = "manual"
	Waivers     Topic = "waivers"
	Held        Topic = "held"
	Other       Topic = "other"
	Offline     Topic = "offline"
	Uncommanded Topic = "uncommanded"
)

// Topics are in the order of a report.
var Topics = []Topic{Manual, Waivers, Held, Other, Offline, Uncommanded}

// Act says what an entry is.
type Act string

// Entry is one thing that whoever checks a shift should see.
type Entry struct {
	At    time.Time   `json:"at"`
	Act   Act         `json:"act"`
	Lane  string      `json:"lane,omitempty"`
	Plate plate.Plate `json:"plate,omitempty"`
	By    string      `json:"by,omitempty"`
	// Reason is what staff typed, or a validation's name.
	Reason string `json:"reason,omitempty"`
	// Amount is what was let go. For an offline release and a review it is what was charged.
	Amount money.Amount `json:"amount,omitempty"`
	// Time is the one that staff set, and Cars the number that they counted.
	Time time.Time `json:"time,omitzero"`
	Cars int       `json:"cars,omitempty"`
}

// Concerns reports whether a fact that a gate wrote has a place in its reports, other than as a shift's beginning or end.
func Concerns(f fact.Fact) bool {
	switch body := f.Body.(type) {
	case fact.Paid:
		return body.Method == fact.Cash
	case fact.Gap:
		return true
	case fact.Exited:
		// The cloud's copy bears the gate's id too, and would list the opening a second time.
		if body.JoinedFrom != uuid.Nil {
			return false
		}
	}
	topic, _ := entryOf(f)
	return topic != ""
}

// entryOf gives no topic for an ordinary fact.
func entryOf(f fact.Fact) (topic Topic, e Entry) {
	e = Entry{At: f.At, Act: Act(f.Body.Kind()), Plate: f.Personal.Plate, By: f.Personal.By, Reason: f.Personal.Note}
	switch body := f.Body.(type) {
	case fact.Opened:
		topic, e.Act = opening(body.Reason, body.Command)
		e.Lane = body.Lane
	case fact.Exited:
		topic, e.Act = opening(body.Reason, body.Command)
		// What a supervisor had waived before stands under Waivers.
		if e.Lane, e.Amount = body.Lane, max(body.Waived-body.Waivers, 0); topic == Offline {
			e.Amount = body.Charged
		}
	case fact.Crossed:
		if topic, e.Lane = Uncommanded, body.Lane; body.Held {
			topic, e.Act = Held, "let_through"
		}
	case fact.Waived:
		topic, e.Amount = Waivers, body.Amount
	case fact.Held:
		if topic, e.Lane, e.Time = Held, body.Lane, body.Until; body.Until.IsZero() {
			e.Act = "hold_ended"
		}
	default:
		topic = e.mended(f.Body)
	}
	return topic, e
}

func opening(reason fact.Reason, command uuid.UUID) (Topic, Act) {
	switch reason {
	case fact.ReasonStaff:
		if command != uuid.Nil {
			return Manual, "opened_remotely"
		}
		return Manual, "opened"
	case fact.ReasonTest:
		return Manual, "tested"
	case fact.ReasonHeld:
		return Held, "let_through"
	case fact.ReasonOffline:
		return Offline, "released"
	case fact.ReasonUncommanded:
		return Uncommanded, "rose"
	default:
		return "", ""
	}
}

// mended fills in what staff can do to a stay or to the count, and leaves out the same done by the gate itself.
func (e *Entry) mended(body fact.Body) Topic {
	byStaff := true
	switch body := body.(type) {
	case fact.Extended:
		e.Time = body.LeaveBy
	case fact.Entered:
		byStaff, e.Act, e.Lane, e.Time = !body.Since.IsZero(), "backdated", body.Lane, body.Since
	case fact.Identified:
		e.Lane = body.Lane
	case fact.Reviewed:
		e.Amount = body.Charged
	case fact.Counted:
		e.Cars = body.Cars
	case fact.Validated:
		e.Reason = body.Name
	case fact.Corrected:
		byStaff = body.ByStaff
	case fact.Undone:
		byStaff = e.By != ""
	default:
		byStaff = false
	}
	if !byStaff {
		return ""
	}
	return Other
}
