package bays

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// The limits of a slot.
const (
	MaxLength = 366 * 24 * time.Hour
	MaxAhead  = 5 * 366 * 24 * time.Hour
	// MaxPrice keeps any booking's total within money.Max.
	MaxPrice = money.Max / 1000
	// MaxSlots and MaxSlotCells bound a zone's slots that have not ended, and their cells together. An edit rewrites them all at once.
	MaxSlots     = 1000
	MaxSlotCells = 500_000
)

// Limits are a lot's rules for selling.
type Limits struct {
	// Bays is the most in one booking, and PerClient the most that one client may hold in one slot at once.
	Bays, PerClient int
	Hold            time.Duration
	// CloseBefore is how long before a slot's start its sales close.
	CloseBefore time.Duration
}

// LimitsOf reads a lot file's [bays].
func LimitsOf(b config.Bays) Limits {
	return Limits{Bays: b.MaxPerBooking, PerClient: b.MaxPerClient, Hold: b.HoldFor, CloseBefore: b.CloseBefore}
}

// Prices are for one bay of each kind that is sold, in minor units, with any tax.
type Prices map[Kind]money.Amount

// Terms are what an operator says of a slot.
type Terms struct {
	Name   string    `json:"name,omitempty" doc:"What drivers are told, such as the name of a match"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Prices Prices    `json:"prices" doc:"By kind, in minor units, with any tax. A kind with no price is not sold, and 0 is free"`
}

// Slot is a zone, on sale for a span of time. Its maps and slices are shared: do not change them.
type Slot struct {
	ID       uuid.UUID `json:"id"`
	Lot      string    `json:"lot"`
	Zone     string    `json:"zone"`
	ZoneName string    `json:"zone_name"`
	Terms
	Currency    money.Currency `json:"currency"`
	Layout      Layout         `json:"layout,omitzero" required:"false" doc:"The zone's, unless an edit would have disturbed a booking. Lists leave it out"`
	Withdrawn   []string       `json:"withdrawn,omitempty" doc:"Bays of this layout that the zone no longer has, in order of name. They are sold no more"`
	CancelledAt time.Time      `json:"cancelled_at,omitzero" required:"false"`
	Revision    int64          `json:"revision" doc:"Counts the changes to the slot and its layout, from 1"`
}

// SlotState is where a slot stands.
type SlotState string

const (
	SlotOnSale    SlotState = "on_sale"
	SlotClosed    SlotState = "closed"
	SlotEnded     SlotState = "ended"
	SlotCancelled SlotState = "cancelled"
)

// ClosesAt is when sales close.
func (s Slot) ClosesAt(limits Limits) time.Time { return s.Start.Add(-limits.CloseBefore) }

func (s Slot) State(limits Limits, now time.Time) SlotState {
	switch {
	case !s.CancelledAt.IsZero():
		return SlotCancelled
	case !now.Before(s.End):
		return SlotEnded
	case !now.Before(s.ClosesAt(limits)), len(s.Prices) == 0:
		return SlotClosed
	}
	return SlotOnSale
}

// Sells reports whether a bay of the slot's layout is on offer.
func (s Slot) Sells(bay Bay) bool {
	_, priced := s.Prices[bay.Kind]
	_, withdrawn := slices.BinarySearch(s.Withdrawn, bay.Name)
	return priced && !withdrawn
}

// priced are the bays that the slot sells, or may have sold before they were withdrawn.
func (s Slot) priced() iter.Seq[Bay] {
	return func(yield func(Bay) bool) {
		for bay := range s.Layout.Bays() {
			if _, priced := s.Prices[bay.Kind]; priced && !yield(bay) {
				return
			}
		}
	}
}

// CheckRoom refuses a number of slots to come that is too many for the zone.
func (z Zone) CheckRoom(slots int) error {
	if most := min(MaxSlots, MaxSlotCells/(len(z.Layout.Rows)*z.Layout.Columns())); slots > most {
		return Refuse(Invalid, "a zone of this size may have at most %d slots that have not ended", most)
	}
	return nil
}

// Schedule returns a new slot of a zone.
func Schedule(id uuid.UUID, zone Zone, terms Terms, currency money.Currency, now time.Time) (Slot, error) {
	return Slot{ID: id, Lot: zone.Lot, Zone: zone.ID, ZoneName: zone.Name, Currency: currency, Layout: zone.Layout}.With(terms, nil, now)
}

// With returns the slot on other terms. Taken names its bays that are sold or held, which keep their prices.
func (s Slot) With(terms Terms, taken []string, now time.Time) (_ Slot, err error) {
	if !s.CancelledAt.IsZero() {
		return s, Refuse(SalesClosed, "the slot has been cancelled")
	}
	if terms, err = terms.checked(now); err != nil {
		return s, err
	}
	if !terms.Start.Equal(s.Start) || !terms.End.Equal(s.End) {
		if len(taken) > 0 {
			return s, Refuse(InUse, "the slot has bookings, so its times cannot change; cancel it and schedule another")
		}
		if !terms.Start.After(now) {
			return s, Refuse(Invalid, "start: it is in the past")
		}
	}
	s.Terms = terms
	s.Revision++
	for _, name := range taken {
		bay, drawn := s.Layout.Bay(name)
		if _, priced := s.Prices[bay.Kind]; drawn && !priced {
			return s, refuseBay(InUse, name, "it is sold or held, so its kind must keep a price")
		}
	}
	if !slices.ContainsFunc(slices.Collect(s.Layout.Bays()), s.Sells) {
		return s, Refuse(Invalid, "prices: the zone has no bay of a kind that has a price")
	}
	return s, nil
}

func (t Terms) checked(now time.Time) (_ Terms, err error) {
	t.Start, t.End = t.Start.UTC().Truncate(time.Second), t.End.UTC().Truncate(time.Second)
	switch {
	case !t.End.After(t.Start):
		return t, Refuse(Invalid, "end: it must be after the start")
	case t.End.Sub(t.Start) > MaxLength:
		return t, Refuse(Invalid, "end: a slot lasts at most a year")
	case t.Start.Sub(now) > MaxAhead:
		return t, Refuse(Invalid, "start: it is over five years away")
	}
	for kind, price := range t.Prices {
		if !slices.Contains(Kinds, kind) {
			return t, Refuse(Invalid, "prices: %.20q is not one of %v", kind, Kinds)
		}
		if price < 0 || price > MaxPrice {
			return t, Refuse(Invalid, "prices.%s: it must be from 0 to %d", kind, MaxPrice)
		}
	}
	t.Name, err = tidyName(t.Name)
	return t, err
}

// Same reports whether two slots are on the same terms.
func (t Terms) Same(other Terms) bool {
	return t.Name == other.Name && t.Start.Equal(other.Start) && t.End.Equal(other.End) && maps.Equal(t.Prices, other.Prices)
}

// CheckAmong refuses a slot that would sell a bay which another of its zone sells for the same time.
func (s Slot) CheckAmong(others []Slot) error {
	for _, other := range others {
		if bay, shared := s.shares(other); shared {
			return refuseBay(Clash, bay, "slot "+other.ID.String()+" sells it for some of the same time")
		}
	}
	return nil
}

// shares finds a bay that two slots both sell at some moment. Their layouts may be of different ages, and an edit can
// rename a bay, move it or change its kind. So any of the three in common counts.
func (s Slot) shares(other Slot) (string, bool) {
	if s.ID == other.ID || !other.CancelledAt.IsZero() || !s.Start.Before(other.End) || !other.Start.Before(s.End) {
		return "", false
	}
	names, places, kinds := map[string]bool{}, map[[2]int]bool{}, map[Kind]bool{}
	for bay := range other.priced() {
		names[bay.Name], places[[2]int{bay.Row, bay.Column}], kinds[bay.Kind] = true, true, true
	}
	for bay := range s.priced() {
		if names[bay.Name] || places[[2]int{bay.Row, bay.Column}] || kinds[bay.Kind] {
			return bay.Name, true
		}
	}
	return "", false
}
