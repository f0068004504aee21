package config

import (
	"time"

	"github.com/boomgate/boomgate/internal/bounds"
)

// Bays is the policy for selling a lot's bays ahead.
type Bays struct {
	// MaxPerBooking is the most bays that one booking may have.
	MaxPerBooking int `toml:"max_per_booking"`
	// MaxPerClient is the most bays that one client may hold, unpaid, at once. It defaults to twice MaxPerBooking.
	MaxPerClient int `toml:"max_per_client"`
	// HoldFor is how long a driver has to pay.
	HoldFor time.Duration `toml:"hold_for"`
	// CloseBefore is how long before a slot's start its sales close.
	CloseBefore time.Duration `toml:"close_before"`
	// EarlyEntry is how long before a slot's start its bookings are good at the gate.
	EarlyEntry time.Duration `toml:"early_entry"`
}

const maxBaysPerBooking, maxBaysPerClient = 50, 100_000

func (b *Bays) setDefaults() {
	*b = Bays{MaxPerBooking: 4, HoldFor: 15 * time.Minute, CloseBefore: 5 * time.Minute, EarlyEntry: 30 * time.Minute}
}

func (l *Lot) checkBays(r *report) {
	b, at := &l.Bays, key("bays")
	if r.has(at) && l.Provider != "" {
		r.add(at, "a provider runs its own lot, so no bay can be sold here")
	}
	between(r, at.dot("max_per_booking"), b.MaxPerBooking, 1, maxBaysPerBooking)
	if r.has(at.dot("max_per_client")) {
		between(r, at.dot("max_per_client"), b.MaxPerClient, min(max(b.MaxPerBooking, 1), maxBaysPerBooking), maxBaysPerClient)
	} else {
		b.MaxPerClient = 2 * b.MaxPerBooking
	}
	between(r, at.dot("hold_for"), b.HoldFor, time.Second, 24*time.Hour)
	between(r, at.dot("close_before"), b.CloseBefore, 0, maxPeriod)
	between(r, at.dot("early_entry"), b.EarlyEntry, 0, bounds.MaxEarlyEntry)
}
