// Package duty folds a gate's facts into the report of a shift, or of the time between two.
package duty

import (
	"iter"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// MaxListed bounds each list of a report, far above a shift's. Counts and sums are always whole.
const MaxListed = 1000

// Period runs from one opening or closing of a shift to the next. It goes by the order in which
// the gate stored its facts, and so no clock can move a fact out of its shift.
type Period struct {
	// Began is nil for the time before the first shift, and Ended for the present period.
	Began, Ended *fact.Fact
}

// ID is that of the fact that began the period.
func (p Period) ID() uuid.UUID {
	if p.Began == nil {
		return uuid.Nil
	}
	return p.Began.ID
}

// IsShift is false for the time between two.
func (p Period) IsShift() bool { return p.Began != nil && p.Began.Body.Kind() == fact.KindShiftOpened }

// Open reports whether it is a shift whose cash has yet to be counted.
func (p Period) Open() bool { return p.IsShift() && p.Ended == nil }

// EndsWith reports whether a fact is the one that the present period waits for. Any other
// opening or closing changes nothing, so a shift's first count is its only one.
func (p Period) EndsWith(f fact.Fact) bool {
	switch body := f.Body.(type) {
	case fact.ShiftOpened:
		return !p.IsShift()
	case fact.ShiftClosed:
		return p.IsShift() && body.Shift == p.ID()
	}
	return false
}

// Heading is what may be told of a period even while it is open.
type Heading struct {
	ID uuid.UUID `json:"id"`
	// Shift is false for the time between two, which has no people and no float.
	Shift    bool           `json:"shift"`
	From     time.Time      `json:"from,omitzero"`
	Until    time.Time      `json:"until,omitzero"`
	OpenedBy string         `json:"opened_by,omitempty"`
	ClosedBy string         `json:"closed_by,omitempty"`
	Float    money.Amount   `json:"float"`
	Currency money.Currency `json:"currency,omitempty"`
}

func (p Period) Heading() Heading {
	h := Heading{ID: p.ID(), Shift: p.IsShift()}
	if p.Began != nil {
		h.From = p.Began.At
		if opened, ok := p.Began.Body.(fact.ShiftOpened); ok {
			h.OpenedBy, h.Float, h.Currency = p.Began.Personal.By, opened.Float, opened.Currency
		}
	}
	if p.Ended != nil {
		if h.Until = p.Ended.At; h.Shift {
			h.ClosedBy = p.Ended.Personal.By
		}
	}
	return h
}

// Summary is a report without its lists.
type Summary struct {
	Heading
	Payments int          `json:"payments"`
	Taken    money.Amount `json:"taken"`
	// Count is nil but for a closed shift.
	Count *Count `json:"count,omitempty"`
	// Unreadable counts damaged facts, which the figures lack.
	Unreadable int `json:"unreadable,omitempty"`
}

// Count sets the drawer against the records. Difference is negative where cash is missing.
type Count struct {
	Expected   money.Amount `json:"expected"`
	Counted    money.Amount `json:"counted"`
	Difference money.Amount `json:"difference"`
}

// Report is all that happened in a period.
type Report struct {
	Summary
	Takings  []Takings `json:"takings"`
	Sections []Section `json:"sections"`
	// Gaps lists up to MaxListed of GapCount.
	Gaps     []fact.Gap `json:"gaps"`
	GapCount int        `json:"gap_count"`
}

// Takings is the cash that one person took.
type Takings struct {
	By       string       `json:"by"`
	Payments int          `json:"payments"`
	Taken    money.Amount `json:"taken"`
}

// Section lists up to MaxListed of its Count entries.
type Section struct {
	Topic   Topic        `json:"topic"`
	Count   int          `json:"count"`
	Amount  money.Amount `json:"amount"`
	Entries []Entry      `json:"entries"`
}

// Fold makes a period's report from the facts that the gate wrote in it, in their order.
func Fold(p Period, facts iter.Seq2[fact.Fact, error]) Report {
	r := Report{Summary: Summary{Heading: p.Heading()}, Takings: []Takings{}, Gaps: []fact.Gap{}}
	for _, topic := range Topics {
		r.Sections = append(r.Sections, Section{Topic: topic, Entries: []Entry{}})
	}
	exits := exitSet{}
	for f, err := range facts {
		if err != nil {
			r.Unreadable++
		} else if Concerns(f) && !exits.repeats(f) {
			r.add(f)
		}
	}
	if p.Ended != nil {
		if closed, ok := p.Ended.Body.(fact.ShiftClosed); ok {
			expected := r.Float + r.Taken
			r.Count = &Count{Expected: expected, Counted: closed.Counted, Difference: closed.Counted - expected}
		}
	}
	return r
}

// exitSet keeps an exit from counting twice where both the cloud and a gate have joined it to its entry.
type exitSet map[exitKey]bool

type exitKey struct {
	stay uuid.UUID
	at   int64
}

func (s exitSet) repeats(f fact.Fact) bool {
	if f.Body.Kind() != fact.KindExited || f.Stay == uuid.Nil {
		return false
	}
	key := exitKey{f.Stay, f.At.UnixNano()}
	seen := s[key]
	s[key] = true
	return seen
}

func (r *Report) add(f fact.Fact) {
	switch body := f.Body.(type) {
	case fact.Paid:
		r.take(f.Personal.By, body)
	case fact.Gap:
		r.addGap(body)
	default:
		topic, entry := entryOf(f)
		s := &r.Sections[slices.Index(Topics, topic)]
		s.Count++
		if s.Amount += entry.Amount; s.Count <= MaxListed {
			s.Entries = append(s.Entries, entry)
		}
	}
}

func (r *Report) take(by string, paid fact.Paid) {
	i := slices.IndexFunc(r.Takings, func(t Takings) bool { return t.By == by })
	if i < 0 {
		i, r.Takings = len(r.Takings), append(r.Takings, Takings{By: by})
	}
	r.Takings[i].Payments++
	r.Takings[i].Taken += paid.Amount
	r.Payments++
	r.Taken += paid.Amount
	r.Currency = paid.Currency
}

func (r *Report) addGap(gap fact.Gap) {
	if i := slices.IndexFunc(r.Gaps, func(g fact.Gap) bool { return !g.From.IsZero() && g.From.Equal(gap.From) }); i >= 0 {
		r.Gaps[i] = gap
	} else if r.GapCount++; r.GapCount <= MaxListed {
		r.Gaps = append(r.Gaps, gap)
	}
}

// Empty reports whether there is nothing to tell.
func (r Report) Empty() bool {
	return !r.Shift && r.Payments+r.GapCount+r.Unreadable == 0 && !slices.ContainsFunc(r.Sections, func(s Section) bool { return s.Count > 0 })
}
