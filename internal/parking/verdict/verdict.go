// Package verdict decides whether a car may leave.
package verdict

import (
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Verdict is what a gate made of a car.
type Verdict string

// These open the arm.
const (
	Admitted  Verdict = "admitted"
	Free      Verdict = "free"
	Paid      Verdict = "paid"
	Pass      Verdict = "pass"
	Released  Verdict = "released"
	ByStaff   Verdict = "by_staff"
	Emergency Verdict = "emergency"
	// Evacuated is a car that leaves during a fire, and LetGo one that the lot file says to let go.
	Evacuated Verdict = "evacuated"
	LetGo     Verdict = "let_go"
	// HeldOpen is a car in a lane that a supervisor holds open.
	HeldOpen Verdict = "held_open"
	// ReadAgain is a car that had been let through and is at the arm again.
	ReadAgain Verdict = "read_again"
)

// These keep the car waiting.
const (
	Unpaid  Verdict = "unpaid"
	NoEntry Verdict = "no_entry"
	// Ambiguous is a read that is about as near to several cars inside.
	Ambiguous Verdict = "ambiguous"
	Full      Verdict = "full"
	// Blocked is a plate on the blocklist, and Passback a pass's car that is on record as inside already.
	Blocked  Verdict = "blocked"
	Passback Verdict = "passback"
	// Closed is a car that cannot enter during a fire.
	Closed Verdict = "closed"
	// Unpriced is a stay whose tariff this gate lacks or does not understand.
	Unpriced Verdict = "unpriced"
	Unread   Verdict = "unread"
	// Unrecorded is a car that cannot enter because the store cannot be written.
	Unrecorded Verdict = "unrecorded"
)

// Opens reports whether the verdict lets the car through.
func (v Verdict) Opens() bool {
	switch v {
	case Admitted, Free, Paid, Pass, Released, ByStaff, Emergency, Evacuated, LetGo, HeldOpen, ReadAgain:
		return true
	default:
		return false
	}
}

// AtExit judges a car by its plate's latest stay, which is nil if it has none, and returns what it owes.
func AtExit(latest *stay.Stay, now time.Time) (Verdict, money.Amount) {
	if latest == nil || latest.State() != stay.Inside {
		return NoEntry, 0
	}
	// What a pass or a booking covers from end to end needs no tariff.
	covered := latest.Entitled(now) && len(latest.Gaps(now)) == 0
	bill, err := latest.Bill(now)
	switch {
	case err != nil && !covered:
		return Unpriced, 0
	case bill.Amount > 0:
		return Unpaid, bill.Amount
	case latest.Paid > 0:
		return Paid, 0
	case covered, bill.Covered > 0:
		return Pass, 0
	}
	return Free, 0
}

// Release is what a gate may let go while it cannot know who has paid. The zero value holds every car.
type Release struct {
	Allowed bool
	After   time.Duration
	UpTo    money.Amount
}

// ReleaseOf reads a lot's offline policy.
func ReleaseOf(lot *config.Lot) (Release, error) {
	release := Release{Allowed: lot.WhenOffline == config.OfflineRelease, After: lot.ReleaseAfter, UpTo: money.Max}
	if lot.ReleaseUpTo == "" {
		return release, nil
	}
	limit, err := lot.ReleaseUpTo.Minor(lot.Currency)
	release.UpTo = money.Amount(limit)
	return release, err
}

// Covers reports whether a waiting car is one to let go. A car with no entry
// is: it may have entered by another gate and paid, unheard of here.
func (r Release) Covers(v Verdict, due money.Amount) bool {
	return r.Allowed && due <= r.UpTo && (v == Unpaid || v == NoEntry || v == Ambiguous || v == Unpriced)
}
