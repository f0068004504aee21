// Package bays holds the pure rules of selling particular bays: layouts, slots, holds and bookings.
package bays

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Reason names why something was refused, so that a page can say it in its own words.
type Reason string

// These are faults in what was asked.
const (
	// Invalid is a zone or a slot that makes no sense.
	Invalid     Reason = "invalid"
	NoBays      Reason = "no_bays"
	TooManyBays Reason = "too_many_bays"
	// NotForSale is a bay that the slot does not sell.
	NotForSale Reason = "not_for_sale"
	BayTwice   Reason = "bay_twice"
	BadPlate   Reason = "bad_plate"
	PlateTwice Reason = "plate_twice"
)

// These depend on how things stand.
const (
	// Taken is a bay that is held or sold.
	Taken        Reason = "taken"
	TooManyHolds Reason = "too_many_holds"
	SalesClosed  Reason = "sales_closed"
	// Clash is a slot that would sell a bay which another sells for the same time.
	Clash Reason = "clash"
	// InUse is a change that would disturb a booking.
	InUse Reason = "in_use"
	// Changed is a zone or a slot that is no longer as the asker saw it.
	Changed Reason = "changed"
)

// Refusal is an error that the asker is to blame for. Nothing has changed.
type Refusal struct {
	Reason Reason
	// Bays are the names of those at fault, if any are.
	Bays []string
	Text string
}

func (r *Refusal) Error() string { return r.Text }

// Conflict reports whether the same request might succeed at another time.
func (r *Refusal) Conflict() bool {
	switch r.Reason {
	case Taken, TooManyHolds, SalesClosed, Clash, InUse, Changed:
		return true
	default:
		return false
	}
}

// ReasonOf is empty for an error that is no Refusal.
func ReasonOf(err error) Reason {
	if r, is := errors.AsType[*Refusal](err); is {
		return r.Reason
	}
	return ""
}

// Refuse makes a Refusal.
func Refuse(reason Reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Text: fmt.Sprintf(format, args...)}
}

func refuseBay(reason Reason, bay, fault string) error {
	return &Refusal{Reason: reason, Bays: []string{bay}, Text: fmt.Sprintf("bay %.20q: %s", bay, fault)}
}

const maxName = 100

// tidyName returns a zone's or a slot's name as it is stored.
func tidyName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if utf8.RuneCountInString(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", Refuse(Invalid, "name: it must be one line of at most %d characters", maxName)
	}
	return name, nil
}
