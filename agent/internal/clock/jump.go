package clock

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Jump is a step in the time that a gate keeps.
type Jump struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Doubt says that either time may be the right one, and so that any gate's readings may be by the old.
	// Otherwise To is the better, and only this gate's own readings were wrong, unless a neighbour Shared its time.
	Doubt  bool `json:"doubt,omitempty"`
	Shared bool `json:"shared,omitempty"`
	// Since is the time after which readings may have been wrong, and Unbroken that from which they were so by just this much.
	Since    time.Time `json:"since,omitzero"`
	Unbroken time.Time `json:"unbroken,omitzero"`
}

func (j Jump) By() time.Duration { return j.To.Sub(j.From) }

// Retime returns the fact that keeps a jump at a gate from costing a stay's driver anything, if one is needed.
func (j Jump) Retime(gate string, s stay.Stay) (fact.Retimed, bool) {
	var r fact.Retimed
	switch s.State() {
	case stay.Inside:
		r = j.open(gate, s)
	case stay.Left, stay.NoEntry:
		r = j.ended(gate, s)
	case stay.Unlisted:
	}
	needed := r != fact.Retimed{}
	r.Doubt = j.Doubt
	return r, needed
}

// open moves what may be wrong, and only ever in the driver's favour.
func (j Jump) open(gate string, s stay.Stay) (r fact.Retimed) {
	entered, own := s.Entry.At, s.Entry.Gate == gate
	if j.By() < 0 {
		// An entry in the future would park for nothing until then. The car is inside, so it has come by now.
		if own && !j.Doubt && entered.After(j.To) && !entered.Before(j.Unbroken) {
			r.Entry = fact.Move{From: entered, To: j.To}
		}
		return r
	}
	if last := s.Retimed.Last; last.Gate != gate && j.To.Sub(last.At).Abs() <= Tolerance && (last.By-j.By()).Abs() <= Tolerance {
		// Another gate has just made the same jump, and was first.
		return r
	}
	if (own || j.Doubt || j.Shared) && entered.After(j.Since) && entered.Before(j.To) {
		r.Entry = fact.Move{From: entered, To: instant.Earlier(entered.Add(j.By()), j.To)}
	}
	if s.Frozen(j.From) && s.WaitingSince.After(j.Since) && !s.WaitingSince.After(j.From) {
		r.Waiting = j.move(s.WaitingSince)
	}
	if s.LeaveBy.After(j.Since) {
		r.Leave = j.move(s.LeaveBy)
	}
	return r
}

// ended moves only what is known to be wrong, since a bill and the books follow from it.
func (j Jump) ended(gate string, s stay.Stay) (r fact.Retimed) {
	wrong := func(t time.Time) bool { return !j.Doubt && !t.Before(j.Unbroken) && !t.After(j.From) }
	if s.Entry != nil && s.Entry.Gate == gate && wrong(s.Entry.At) {
		r.Entry = j.move(s.Entry.At)
	}
	if s.Exit.Gate != gate || !wrong(s.Exit.At) {
		return r
	}
	if r.Exit = j.move(s.Exit.At); wrong(s.WaitingSince) {
		r.Waiting = j.move(s.WaitingSince)
	}
	if j.By() > 0 && !s.LeaveBy.IsZero() {
		r.Leave = j.move(s.LeaveBy)
	}
	return r
}

func (j Jump) move(t time.Time) fact.Move { return fact.Move{From: t, To: t.Add(j.By())} }
