// Package privacy decides what is held about one plate, what of it may be shown, and what may be erased. It stores nothing.
package privacy

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Erasure is one request to erase a plate, and how far it has come. It does not say which plate.
type Erasure struct {
	ID          uuid.UUID    `json:"id"`
	RequestedAt time.Time    `json:"requested_at"`
	By          string       `json:"by"`
	State       ErasureState `json:"state" enum:"working,waiting,done" doc:"waiting is for the pending gates, or for a kept stay to end"`
	Stays       int          `json:"stays" doc:"How many stays have been erased"`
	Facts       int          `json:"facts" doc:"How many other facts: refusals, passes, blocklist entries and mentions in other stays"`
	Kept        []KeptRecord `json:"kept" nullable:"false"`
	Pending     []string     `json:"pending_gates" nullable:"false" doc:"The gates that have yet to carry it out"`
}

type ErasureState string

const (
	Working ErasureState = "working"
	Waiting ErasureState = "waiting"
	Done    ErasureState = "done"
)

// KeptRecord is something that still has the plate, and why.
type KeptRecord struct {
	Reason Reason    `json:"reason" enum:"inside,leaving,debt,review,pass,blocked,booking" doc:"A stay is erased by itself once it is over. A pass, a booking or a block must be ended, and the plate erased again"`
	Stay   uuid.UUID `json:"stay,omitzero"`
	Pass   uuid.UUID `json:"pass,omitzero"`
}

// Compare gives a list of them one order.
func (k KeptRecord) Compare(other KeptRecord) int {
	return cmp.Or(slices.Compare(k.Stay[:], other.Stay[:]), cmp.Compare(k.Reason, other.Reason))
}

// Reason is one of these, or a retention.Need.
type Reason string

const (
	// Leaving is an exit that may yet be taken back, which would leave a paid car with no stay.
	Leaving Reason = "leaving"
	OnPass  Reason = "pass"
	Blocked Reason = "blocked"
	Booked  Reason = "booking"
)

// settlesWithin is how long a car may take to back out, and staff to undo a wrong match.
const settlesWithin = time.Hour

// Request is the plate to erase, and when that was asked for.
type Request struct {
	Plate plate.Plate
	At    time.Time
}

// Plan gathers what one Erased fact will say, and what must be kept.
type Plan struct {
	Request
	fact.Erased
	Kept []KeptRecord
}

func (p *Plan) Empty() bool { return len(p.Stays)+len(p.Facts)+len(p.Remarks) == 0 }

// later reports whether a fact is surely from after the request. Doubt favours erasing.
func (p *Plan) later(f fact.Fact) bool { return f.ClockTrusted && f.At.After(p.At) }

// AddStay plans for a stay that names the plate anywhere.
func (p *Plan) AddStay(id uuid.UUID, facts []fact.Fact, now time.Time) {
	s := stay.Fold(id, facts)
	if s.Plate != p.Plate {
		for _, f := range facts {
			p.AddFact(f)
		}
		return
	}
	if !slices.ContainsFunc(facts, func(f fact.Fact) bool { return !p.later(f) }) {
		return
	}
	reason := Reason(retention.NeedOf(s, facts))
	if exit := s.Exit; reason == "" && exit != nil && (exit.Proof == stay.Unconfirmed || exit.Match != "") && now.Sub(exit.At) < settlesWithin {
		reason = Leaving
	}
	if reason != "" {
		p.Kept = append(p.Kept, KeptRecord{Reason: reason, Stay: id})
		return
	}
	p.Stays = append(p.Stays, id)
}

// AddFact plans for a fact of no stay, or of another car's.
func (p *Plan) AddFact(f fact.Fact) {
	switch {
	case p.later(f) || !Names(f.Personal, p.Plate):
	case f.Personal.Plate == p.Plate, slices.Contains(f.Personal.Plates, p.Plate):
		p.Facts = append(p.Facts, f.Ref())
	default:
		p.Remarks = append(p.Remarks, f.Ref())
	}
}
