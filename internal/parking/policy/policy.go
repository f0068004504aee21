// Package policy turns a lot file into the rules in force, and says which file may follow which.
package policy

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Policy is a checked lot file. Do not change one.
type Policy struct {
	config.Lot
	// Text is the file as its author wrote it.
	Text []byte
	Zone *time.Location
	// Classes price new stays. The embedded one is the first.
	Class
	Classes []Class
	Offers  []Offer
	Release verdict.Release
	// Flat and reviewOver are the lot's FlatFee and ReviewOver.
	Flat, reviewOver money.Amount
	emergency        patterns
}

// None is the policy of a gate that has no lot file yet: it charges nothing and releases nothing.
func None() *Policy { return &Policy{Zone: time.UTC} }

// Parse reads the file of a lot that Boomgate's gates run. Faults cite name.
func Parse(name string, text []byte) (*Policy, error) {
	p, err := ParseAny(name, text)
	if err == nil && p.Provider != "" {
		return nil, fmt.Errorf("%s: provider: %q runs this lot, so it has no tariff and no gates here", name, p.Provider)
	}
	return p, err
}

// ParseAny also reads the file of a provider's lot, which has no Tariff.
func ParseAny(name string, text []byte) (*Policy, error) {
	lot, err := config.ParseLot(name, text)
	if err != nil {
		return nil, err
	}
	p := &Policy{Lot: *lot, Text: text}
	if p.Zone, err = time.LoadLocation(lot.TimeZone); err != nil {
		return nil, err
	}
	if lot.Provider != "" {
		return p, nil
	}
	if p.Classes, err = classesOf(lot); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	p.Class = p.Classes[0]
	p.Release, err = verdict.ReleaseOf(lot)
	return p, errors.Join(err, p.prepareRemedies(), p.prepareOffers())
}

// Money is the lot's currency.
func (p *Policy) Money() money.Currency { return money.Currency(p.Currency) }

// Same reports whether two files say the same, whatever their comments and layout.
func (p *Policy) Same(other *Policy) bool { return reflect.DeepEqual(p.Lot, other.Lot) }

// CheckNext says why next cannot take this policy's place, if it cannot. A file that is the Same can.
func (p *Policy) CheckNext(next *Policy) error {
	switch {
	case p.ID == "":
		return nil
	case next.ID != p.ID:
		return fmt.Errorf("lot: the file is for %q, but this is %q", next.ID, p.ID)
	case next.Version < p.Version:
		return fmt.Errorf("version: %d is older than %d, which is in force; to roll back, give the old text a higher version", next.Version, p.Version)
	case next.Version == p.Version && !p.Same(next):
		return fmt.Errorf("version: %d is already in force with other settings; raise it to %d", p.Version, p.Version+1)
	}
	return nil
}
