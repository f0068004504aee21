// Package rights decides what a request or a file does to a lot's passes, its blocklist and its cars inside. It stores nothing.
package rights

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Pass is a pass as the cloud keeps it.
type Pass struct {
	pass.Pass
	// GrantedFrom is the start that it was last given. Periods that touch are joined, and this tells a renewal
	// from what it renewed. Facts do not carry it, so it is zero for a pass that a gate has handed back.
	GrantedFrom time.Time `json:"granted_from,omitzero"`
}

// NewPass has the usual terms, and no id, plates or dates.
func NewPass() Pass {
	return Pass{Pass: pass.Pass{Terms: pass.Terms{Spaces: 1, Swap: pass.UsualSwap}}}
}

// Invalid is a field whose value cannot be used.
type Invalid struct{ Field, Problem string }

func (i Invalid) Error() string { return i.Field + ": " + i.Problem }

// Change is what a request or a row states. What is nil or zero stays as it was.
type Change struct {
	Plates []plate.Plate
	Holder *string
	Spaces int
	Swap   *time.Duration
	Hours  *[]config.Stretch
	// Until is the first instant that is not covered.
	From, Until time.Time
}

// With returns the pass after a change. Now is in the lot's zone. The error is an Invalid.
func (p Pass) With(c Change, now time.Time) (Pass, error) {
	if c.Plates != nil {
		p.Plates = c.Plates
	}
	if len(p.Plates) == 0 || len(p.Plates) > pass.MaxPlates {
		return p, Invalid{"plates", fmt.Sprintf("a pass has from 1 to %d", pass.MaxPlates)}
	}
	if c.Holder != nil {
		p.Holder = *c.Holder
	}
	p.Spaces = cmp.Or(c.Spaces, p.Spaces)
	if c.Swap != nil {
		p.Swap = *c.Swap
	}
	if c.Hours != nil {
		if p.Hours, p.TimeZone = *c.Hours, ""; len(p.Hours) > 0 {
			p.TimeZone = now.Location().String()
		}
	}
	// Dates are shown to the second, and what is shown must read back the same.
	now = now.Truncate(time.Second)
	last, dated := p.Latest()
	switch {
	case c.From.IsZero() && c.Until.IsZero():
		return p, nil
	case c.From.IsZero():
		return p.endingAt(c.Until, now)
	case c.Until.IsZero() && dated:
		c.Until = last.Until
	case c.Until.IsZero():
		return p, Invalid{"valid_until", "it is needed, since the pass has no dates"}
	}
	return p.granted(pass.Span{From: c.From, Until: c.Until}, now)
}

// endingAt moves the end of the latest period or, where that is over, begins another today.
func (p Pass) endingAt(until, now time.Time) (Pass, error) {
	today := tariff.DayStart(now.Year(), now.Month(), now.Day(), now.Location())
	switch last, dated := p.Latest(); {
	case until.After(today) && (!dated || !last.Until.After(now) && until.After(last.Until)):
		return p.granted(pass.Span{From: today, Until: until}, now)
	case !dated:
		return p.granted(pass.Span{From: pass.Dawn, Until: until}, now)
	case !until.After(last.From):
		return p, Invalid{"valid_until", "it is before the pass's valid_from: give that too, or cancel the pass"}
	default:
		p.Periods = p.Grant(pass.Span{From: last.From, Until: until}, now)
		return p, nil
	}
}

// granted gives the pass a period, and nothing after it. Time that is past is never taken back, since a car may be inside on it.
func (p Pass) granted(period pass.Span, now time.Time) (Pass, error) {
	if !period.From.Before(period.Until) {
		return p, Invalid{"valid_until", "it is before valid_from"}
	}
	if p.correctedBy(period, now) {
		p.Periods = p.EndAt(instant.Later(p.GrantedFrom, now))
	}
	// A renewal that overlaps by a day must not cost the days before it, so this only adds.
	p.Periods = p.Grant(period, pass.Forever)
	p.Periods, p.GrantedFrom = p.EndAt(instant.Later(period.Until, now)), period.From
	return p, nil
}

// correctedBy reports whether a period takes the place of the one last given, rather than renewing it.
func (p Pass) correctedBy(period pass.Span, now time.Time) bool {
	last, dated := p.Latest()
	overlaps := dated && !p.GrantedFrom.IsZero() && period.From.Before(last.Until) && p.GrantedFrom.Before(period.Until)
	return overlaps && (p.GrantedFrom.After(now) || !period.Until.After(last.Until))
}

// Renewed is With for a change of dates that may not bring the end nearer.
func (p Pass) Renewed(c Change, now time.Time) (Pass, error) {
	if last, _ := p.Latest(); c.Until.Before(last.Until) {
		return p, Invalid{"valid_until", "the pass already runs longer than that: to shorten it, cancel it at a date"}
	}
	return p.With(c, now)
}

// Reissued makes a new pass out of this one. It reports false unless that changes nothing, or this one has ended and
// has just the same plates. A car that is still inside then keeps the time for which it was covered.
func (p Pass) Reissued(c Change, now time.Time) (Pass, bool) {
	next := NewPass()
	next.ID, next.Periods, next.GrantedFrom = p.ID, p.Periods, p.GrantedFrom
	next, err := next.With(c, now)
	return next, err == nil && p.samePlates(next) && (p.Status(now) == Ended || p.sameTerms(next))
}

// Cancelled returns the pass with nothing from an instant on, or from now if that is later.
func (p Pass) Cancelled(at, now time.Time) Pass {
	p.Periods = p.EndAt(instant.Later(at, now.Truncate(time.Second)))
	return p
}

// Without returns the pass less some plates.
func (p Pass) Without(plates ...plate.Plate) Pass {
	p.Plates = slices.DeleteFunc(slices.Clone(p.Plates), func(own plate.Plate) bool { return slices.Contains(plates, own) })
	return p
}

// Latest returns the period whose dates are shown. A pass that was cancelled before it began has none.
func (p Pass) Latest() (pass.Span, bool) {
	if len(p.Periods) == 0 {
		return pass.Span{}, false
	}
	return p.Periods[len(p.Periods)-1], true
}

// Status is where a pass or a blocked plate stands by its dates.
type Status string

const (
	Upcoming Status = "upcoming"
	Active   Status = "active"
	Ended    Status = "ended"
)

func (p Pass) Status(now time.Time) Status {
	switch next := slices.IndexFunc(p.Periods, func(period pass.Span) bool { return period.Until.After(now) }); {
	case next < 0:
		return Ended
	case p.Periods[next].From.After(now):
		return Upcoming
	}
	return Active
}

// Same reports whether two passes say the same, so that one needs no fact to follow the other.
func (p Pass) Same(other Pass) bool { return p.sameTerms(other) && p.samePlates(other) }

func (p Pass) samePlates(other Pass) bool {
	return len(p.Plates) == len(other.Plates) && len(p.Without(other.Plates...).Plates) == 0
}

func (p Pass) sameTerms(other Pass) bool {
	return p.Holder == other.Holder && p.Spaces == other.Spaces && p.Swap == other.Swap && p.TimeZone == other.TimeZone &&
		slices.Equal(p.Hours, other.Hours) &&
		slices.EqualFunc(p.Periods, other.Periods, func(a, b pass.Span) bool { return a.From.Equal(b.From) && a.Until.Equal(b.Until) })
}

// Taken is the problem with giving one of this pass's plates to another.
func (p Pass) Taken(one plate.Plate) string {
	return fmt.Sprintf("%s is on pass %s, which has not ended: change that pass, or cancel it first", one, p.ID)
}
