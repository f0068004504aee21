package config

import (
	"time"
	_ "time/tzdata" // Every gate and the cloud must know a zone, whatever their system has.
	"unicode/utf8"

	"github.com/bojanz/currency"
)

// Lot is the lot file: one car park's policy.
type Lot struct {
	ID string `toml:"lot,required"`
	// Name is what people call the lot. It defaults to ID.
	Name string `toml:"name"`
	// Version only rises, so a rollback is the old text under a new number.
	Version int64 `toml:"version,required"`
	// Currency is an ISO 4217 code.
	Currency string `toml:"currency,required"`
	// TimeZone is an IANA name.
	TimeZone string `toml:"time_zone,required"`
	// LeaveWithin is how long a driver has to reach the exit after paying.
	LeaveWithin time.Duration `toml:"leave_within"`
	WhenOffline OfflinePolicy `toml:"when_offline"`
	// ReleaseAfter is how long an offline gate keeps a car waiting before it lets it go.
	ReleaseAfter time.Duration `toml:"release_after"`
	// ReleaseUpTo is the largest fee that an offline gate lets go. Empty means any.
	ReleaseUpTo Price `toml:"release_up_to"`

	// Remedies apply during the Attended hours. Unattended applies outside them, and to a car that has waited for StaffWait.
	Remedies
	Unattended Remedies      `toml:"unattended"`
	Attended   []Hours       `toml:"attended"`
	StaffWait  time.Duration `toml:"staff_wait"`
	FlatFee    Price         `toml:"flat_fee"`
	// EmergencyPlates are patterns, with * and ?, of plates that always open and never pay.
	EmergencyPlates []string `toml:"emergency_plates"`
	// Capacity is the number of spaces, or 0 for a lot that is never full.
	Capacity int `toml:"capacity"`
	// StaleAfter is the age past which an open stay is taken for a car whose exit was missed.
	StaleAfter time.Duration `toml:"stale_after"`
	// ReviewOver is the fee above which a stay with a missed exit goes to review. Empty means one day's.
	ReviewOver Price `toml:"review_over"`
	// Language is that of signs and lane displays.
	Language Language `toml:"language"`

	// PayURL is where phones reach the cloud's pay page. Without it lane displays show no code to scan.
	PayURL string `toml:"pay_url"`
	// Receipt holds the lines at the head of a receipt: the operator's name, address and tax number.
	Receipt []string `toml:"receipt"`
	// WaiveTopUpBelow lets a car that has paid, and overstayed by less than this, go.
	WaiveTopUpBelow Price        `toml:"waive_top_up_below"`
	Passback        Passback     `toml:"passback"`
	Validations     []Validation `toml:"validation"`
	// Staff may sign in at the booths. With none, a booth page has no sign-in and is served to loopback only.
	Staff []Staff `toml:"staff"`

	Retention Retention `toml:"retention"`
	Bays      Bays      `toml:"bays"`

	// Provider names the other company's system that runs and prices the lot, which then has no Tariffs and no gates.
	Provider string   `toml:"provider"`
	Tariffs  []Tariff `toml:"tariff"`
	// Holidays are the days that a band's hours call "hol".
	Holidays []Date `toml:"holidays"`
	// Tax is nil where there is none to show.
	Tax *Tax `toml:"tax"`
}

// OfflinePolicy says what an offline gate does with a car that may not have paid.
type OfflinePolicy string

// The offline policies.
const (
	// OfflineRelease opens after Lot.ReleaseAfter and records a debt.
	OfflineRelease OfflinePolicy = "release"
	// OfflineHold waits for staff.
	OfflineHold OfflinePolicy = "hold"
)

// Language is a language that drivers can be addressed in.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

const (
	maxNameLength = 100
	maxPeriod     = 366 * 24 * time.Hour
)

// ParseLot reads a lot file. Faults cite name. The error is of type [Faults].
func ParseLot(name string, data []byte) (*Lot, error) {
	var lot Lot
	if err := parse(name, data, &lot); err != nil {
		return nil, err
	}
	return &lot, nil
}

func (l *Lot) setDefaults() {
	l.LeaveWithin = 15 * time.Minute
	l.WhenOffline = OfflineRelease
	l.ReleaseAfter = 20 * time.Second
	l.StaleAfter = 14 * 24 * time.Hour
	l.Language = English
	l.Passback = PassbackSoft
	l.setRemedyDefaults()
	l.Bays.setDefaults()
}

func (l *Lot) check(r *report) {
	r.check("lot", CheckID(l.ID))
	if l.Name == "" {
		l.Name = l.ID
	}
	checkName(r, "name", l.Name)
	// JSON readers hold whole numbers exactly up to 2^53.
	between(r, "version", l.Version, 1, 1<<53)
	if _, known := currency.GetDigits(l.Currency); !known {
		r.add("currency", `%.70q is not an ISO 4217 code, such as "CNY" or "EUR"`, l.Currency)
	}
	if _, err := time.LoadLocation(l.TimeZone); err != nil || l.TimeZone == "" || l.TimeZone == "Local" {
		r.add("time_zone", `%.70q is not an IANA time zone, such as "Asia/Shanghai"`, l.TimeZone)
	}
	between(r, "leave_within", l.LeaveWithin, time.Second, 24*time.Hour)
	oneOf(r, "when_offline", l.WhenOffline, OfflineRelease, OfflineHold)
	between(r, "release_after", l.ReleaseAfter, 0, 5*time.Minute)
	l.checkOptionalPrice(r, "release_up_to", l.ReleaseUpTo)
	l.checkOptionalPrice(r, "flat_fee", l.FlatFee)
	l.checkOptionalPrice(r, "review_over", l.ReviewOver)
	l.checkRemedies(r)
	l.checkRights(r)
	l.checkStaff(r)
	l.checkPaying(r)
	l.checkRetention(r)
	l.checkBays(r)
	between(r, "capacity", l.Capacity, 0, 1_000_000)
	between(r, "stale_after", l.StaleAfter, time.Second, maxPeriod)
	oneOf(r, "language", l.Language, English, Chinese)
	switch {
	case r.has("provider") && len(l.Tariffs) > 0:
		r.add("tariff", "a provider prices its own lot: keep one of provider and [[tariff]]")
	case r.has("provider"):
		r.check("provider", CheckID(l.Provider))
	case !r.has("tariff"):
		r.add("tariff", "is required")
	default:
		l.checkTariffs(r)
	}
}

func (l *Lot) checkOptionalPrice(r *report, at key, price Price) {
	if r.has(at) {
		l.checkPrice(r, at, price)
	}
}

func (l *Lot) checkPrice(r *report, at key, price Price) {
	if !r.faulty["currency"] {
		_, err := price.Minor(l.Currency)
		r.check(at, err)
	}
}

func checkName(r *report, at key, name string) {
	if utf8.RuneCountInString(name) > maxNameLength {
		r.add(at, "is over the limit of %d characters", maxNameLength)
	}
}
