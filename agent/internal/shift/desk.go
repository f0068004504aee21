// Package shift opens and closes a booth's shifts, and records the times when its gate was not running.
package shift

import (
	"cmp"
	"context"
	"sync"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// Refusal says why nothing was done or shown. Pages have its words.
type Refusal string

const (
	ErrUnknown     Refusal = "unknown"
	ErrAmount      Refusal = "amount"
	ErrNoLotFile   Refusal = "no_lot_file"
	ErrAlreadyOpen Refusal = "already_open"
	ErrCounted     Refusal = "counted"
	ErrNotCounted  Refusal = "not_counted"
	ErrNotYours    Refusal = "not_yours"
)

func (r Refusal) Error() string { return "refused: " + string(r) }

// periodsInPage bounds the work of one list. About half of them are shifts.
const periodsInPage = 40

// Desk keeps the shifts of a gate, which has one drawer. It is safe for concurrent use.
type Desk struct {
	Gate    string
	Journal *journal.Journal
	Clock   *clock.Clock
	Policy  func() *policy.Policy

	mu sync.Mutex
}

func (d *Desk) author(ctx context.Context) journal.Author {
	return journal.Author{Gate: d.Gate, Lot: d.Policy().ID, Clock: d.Clock.Now(), By: staff.Of(ctx).Name}
}

// write returns once the fact is on disk, and with it any cash that had been waiting in memory.
func (d *Desk) write(ctx context.Context, body fact.Body) error {
	f, err := d.author(ctx).Fact(uuid.Nil, body, fact.Personal{})
	if err != nil {
		return err
	}
	return d.Journal.Write(store.Batch{Facts: []fact.Fact{f}})
}

// Current returns the open shift, or nil.
func (d *Desk) Current() (*duty.Heading, error) {
	present, err := d.Journal.Store.Present()
	if err != nil || !present.Open() {
		return nil, err
	}
	return new(present.Heading()), nil
}

// Open begins a shift for the person in ctx. The same again gives the same shift.
func (d *Desk) Open(ctx context.Context, float money.Amount) (duty.Heading, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.MayOpen(ctx) {
		return duty.Heading{}, ErrNotYours
	}
	currency := d.Policy().Money()
	if currency == "" {
		return duty.Heading{}, ErrNoLotFile
	}
	if float < 0 || float > bounds.MaxPrice {
		return duty.Heading{}, ErrAmount
	}
	open, err := d.Current()
	if err == nil && open == nil {
		if err = d.write(ctx, fact.ShiftOpened{Float: float, Currency: currency}); err == nil {
			open, err = d.Current()
		}
	}
	if err != nil || open == nil || open.OpenedBy != staff.Of(ctx).Name || open.Float != float {
		return duty.Heading{}, cmp.Or(err, error(ErrAlreadyOpen))
	}
	return *open, nil
}

// Close commits a shift's count, and only then gives its report. The same count again gives the report again.
func (d *Desk) Close(ctx context.Context, id uuid.UUID, counted money.Amount) (duty.Report, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	p, err := d.find(ctx, id)
	switch {
	case err != nil:
	case !p.IsShift():
		err = ErrUnknown
	case counted < 0 || counted > bounds.MaxPrice:
		err = ErrAmount
	case p.Open():
		err = d.write(ctx, fact.ShiftClosed{Shift: id, Counted: counted})
	}
	if err != nil {
		return duty.Report{}, err
	}
	report, err := d.Report(ctx, id)
	if err == nil && (report.Count == nil || report.Count.Counted != counted) {
		return duty.Report{}, ErrCounted
	}
	return report, err
}

// Report refuses an open shift's to everyone, since anyone who may read it may also be the one to count.
func (d *Desk) Report(ctx context.Context, id uuid.UUID) (duty.Report, error) {
	p, err := d.find(ctx, id)
	if err != nil {
		return duty.Report{}, err
	}
	if p.Open() {
		return duty.Report{}, ErrNotCounted
	}
	return d.fold(p)
}

func (d *Desk) fold(p store.Period) (duty.Report, error) {
	report, err := d.Journal.Store.Report(p)
	report.Currency = cmp.Or(report.Currency, d.Policy().Money())
	return report, err
}

func (d *Desk) find(ctx context.Context, id uuid.UUID) (store.Period, error) {
	p, err := d.Journal.Store.Period(id)
	switch {
	case p == nil:
		return store.Period{}, cmp.Or(err, error(ErrUnknown))
	case !d.Answers(ctx, p.Heading()):
		return store.Period{}, ErrNotYours
	}
	return *p, nil
}

// MayOpen reports whether a shift that is opened in ctx would have the name that it needs.
func (d *Desk) MayOpen(ctx context.Context) bool {
	return len(d.Policy().Staff) == 0 || staff.Of(ctx).Name != ""
}

// Answers reports whether the person in ctx may close a period and read its report. With no staff, anyone may.
func (d *Desk) Answers(ctx context.Context, h duty.Heading) bool {
	who := staff.Of(ctx)
	return len(d.Policy().Staff) == 0 || who.Supervises() || who.Name != "" && (who.Name == h.OpenedBy || who.Name == h.ClosedBy)
}

// Past is part of the list of reports, the newest first.
type Past struct {
	Reports []duty.Summary `json:"reports"`
	// Next is where the list goes on, or nil at its end.
	Next *uuid.UUID `json:"next,omitempty"`
}

// Past lists the reports that the person in ctx may read, from a period or, if that is nil, from the present.
func (d *Desk) Past(ctx context.Context, from *uuid.UUID) (Past, error) {
	past := Past{Reports: []duty.Summary{}}
	p, err := d.start(from)
	for looked := 0; err == nil; looked++ {
		if looked == periodsInPage {
			past.Next = new(p.ID())
			break
		}
		if !p.Open() && d.Answers(ctx, p.Heading()) {
			report, err := d.fold(p)
			if err != nil {
				return past, err
			}
			if !report.Empty() {
				past.Reports = append(past.Reports, report.Summary)
			}
		}
		if p.Began == nil {
			break
		}
		p, err = d.Journal.Store.Previous(p)
	}
	return past, err
}

func (d *Desk) start(from *uuid.UUID) (store.Period, error) {
	if from == nil {
		return d.Journal.Store.Present()
	}
	p, err := d.Journal.Store.Period(*from)
	if p == nil {
		return store.Period{}, cmp.Or(err, error(ErrUnknown))
	}
	return *p, nil
}
