// Package revision is the one way in which a lot file changes, whether by MQTT, the API or the command line.
package revision

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/pricelist"
)

const fileName = "lot file"

// ErrFaulty marks a file that is wrong in itself.
var ErrFaulty = errors.New("the lot file is faulty")

type faulty struct{ error }

func (f faulty) Unwrap() []error { return []error{f.error, ErrFaulty} }

// Desk checks, stores and sends lot files.
type Desk struct {
	Ledger *ledger.Ledger
	// Send has a lot's stored file sent to its gates.
	Send func(lot string)
}

// Proposal is a file that someone offers for a lot.
type Proposal struct {
	Lot, Author string
	Text        []byte
	// Base, unless it is 0, is the version that the text was edited from. A text that still has that number is given the next.
	Base int64
}

// FileChange is what one file does to another.
type FileChange struct {
	Was     int64  `json:"was" doc:"The version before, or 0 for a new lot"`
	Changed bool   `json:"changed" doc:"False for a file that is in force already"`
	Diff    string `json:"diff" doc:"A unified diff"`
	// Prices has every sample of a lot's first tariffs, and otherwise those that differ.
	Prices []pricelist.Sample `json:"prices" nullable:"false" doc:"Sample stays whose price changes"`
}

// Result is a file, and what it changes.
type Result struct {
	File *policy.Policy
	FileChange
}

// Compare takes nil for the file before a lot's first.
func Compare(was, is *policy.Policy) FileChange {
	change := FileChange{Changed: true, Diff: diff(was, is), Prices: []pricelist.Sample{}}
	switch {
	case is.Provider != "":
	case was == nil || was.Provider != "":
		change.Prices = pricelist.Of(is, pricelist.Entries(time.Now(), is.Zone)).Samples
	default:
		change.Prices = pricelist.Search(was, is, time.Now()).Samples
	}
	if was != nil {
		change.Was = was.Version
	}
	return change
}

// Set puts a file in force, and creates its lot if that is new.
func (d Desk) Set(ctx context.Context, p Proposal) (Result, error) {
	edit, err := d.read(ctx, p)
	if err != nil {
		return Result{}, err
	}
	return d.publish(ctx, edit)
}

// Preview says what Set would do. A good file that cannot follow the one in force has both a result and an error.
func (d Desk) Preview(ctx context.Context, p Proposal) (Result, error) {
	edit, err := d.read(ctx, p)
	if err != nil {
		return Result{}, err
	}
	ruling, err := d.Ledger.Rehearse(ctx, edit)
	return resultOf(edit, ruling), err
}

// Rollback puts an earlier text in force under the next version, unless it is in force already. Base is as for a Proposal.
func (d Desk) Rollback(ctx context.Context, lot, author string, version, base int64) (Result, error) {
	current, err := d.Ledger.Lot(ctx, lot)
	if err != nil {
		return Result{}, err
	}
	old, err := d.Ledger.LotAt(ctx, lot, version)
	if err != nil {
		return Result{}, err
	}
	edit := ledger.Edit{Author: author, Base: current.Version, Restores: version, Confined: !access.Of(ctx).AllLots}
	if base != 0 {
		edit.Base = base
	}
	if edit.File, err = Renumber(old, current.Version); err == nil && Plain(edit.File) != Plain(current) {
		edit.File, err = Renumber(old, current.Version+1)
	}
	if err != nil {
		return Result{}, faulty{err}
	}
	return d.publish(ctx, edit)
}

func (d Desk) read(ctx context.Context, p Proposal) (ledger.Edit, error) {
	file, err := policy.ParseAny(fileName, p.Text)
	if err != nil {
		return ledger.Edit{}, faulty{err}
	}
	if file.ID != p.Lot {
		return ledger.Edit{}, faulty{config.Faults{{File: fileName, Key: "lot", Problem: fmt.Sprintf("the file is for %q, but it was sent to %.70q", file.ID, p.Lot)}}}
	}
	if file.Version == p.Base {
		base, err := d.Ledger.LotAt(ctx, p.Lot, p.Base)
		if err != nil {
			return ledger.Edit{}, err
		}
		if Plain(base) != Plain(file) {
			if file, err = Renumber(file, p.Base+1); err != nil {
				return ledger.Edit{}, faulty{err}
			}
		}
	}
	return ledger.Edit{File: file, Author: p.Author, Base: p.Base, Confined: !access.Of(ctx).AllLots}, nil
}

func (d Desk) publish(ctx context.Context, edit ledger.Edit) (Result, error) {
	ruling, err := d.Ledger.Publish(ctx, edit)
	if err != nil {
		return Result{}, err
	}
	d.Send(edit.File.ID)
	return resultOf(edit, ruling), nil
}

func resultOf(edit ledger.Edit, ruling ledger.Ruling) Result {
	if ruling.Repeat {
		return Result{ruling.Was, FileChange{Was: ruling.Was.Version, Prices: []pricelist.Sample{}}}
	}
	return Result{edit.File, Compare(ruling.Was, edit.File)}
}

// FileFault is one reason for refusing a file.
type FileFault struct {
	Line    int    `json:"line,omitempty"`
	Key     string `json:"key,omitempty"`
	Problem string `json:"problem"`
}

// Faults lists the reasons in a refusal. It is empty for any other error, which is not the author's doing.
func Faults(err error) []FileFault {
	faults := []FileFault{}
	if found, ok := errors.AsType[config.Faults](err); ok {
		for _, f := range found {
			faults = append(faults, FileFault{f.Line, f.Key, f.Problem})
		}
	} else if errors.Is(err, ErrFaulty) || errors.Is(err, ledger.ErrConflict) {
		faults = append(faults, FileFault{Problem: err.Error()})
	}
	return faults
}
