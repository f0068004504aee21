package config

import (
	"cmp"
	"strings"
	"time"
	"unicode"
)

// Remedy is what a gate does about a car that it cannot simply let through.
type Remedy string

// The remedies. Each key of [Remedies] says which it takes.
const (
	// RemedyStaff keeps the car waiting for a person.
	RemedyStaff Remedy = "staff"
	// RemedyFlatFee asks for Lot.FlatFee.
	RemedyFlatFee Remedy = "flat_fee"
	// RemedyRelease opens without charge.
	RemedyRelease Remedy = "release"
	// RemedyCheapest takes the car for whichever of the likeliest owes least.
	RemedyCheapest Remedy = "cheapest"
	// RemedyRefuse keeps a car out until there is a space, and RemedyAdmit lets it in all the same.
	RemedyRefuse Remedy = "refuse"
	RemedyAdmit  Remedy = "admit"
)

// Remedies says what happens to each kind of car that cannot simply be let through.
type Remedies struct {
	// WhenNoEntry and WhenUnreadable are RemedyStaff, RemedyFlatFee or RemedyRelease. At an
	// entry, either of the last two admits an unreadable car under a stay code.
	WhenNoEntry    Remedy `toml:"when_no_entry"`
	WhenUnreadable Remedy `toml:"when_unreadable"`
	// WhenAmbiguous is one of those, or RemedyCheapest.
	WhenAmbiguous Remedy `toml:"when_ambiguous"`
	// WhenFull is RemedyRefuse or RemedyAdmit.
	WhenFull Remedy `toml:"when_full"`
}

const maxListed = 100

func (l *Lot) setRemedyDefaults() {
	l.Remedies = Remedies{WhenNoEntry: RemedyStaff, WhenUnreadable: RemedyStaff, WhenAmbiguous: RemedyStaff, WhenFull: RemedyRefuse}
	l.Attended = []Hours{"00:00-24:00"}
	l.StaffWait = 5 * time.Minute
}

// unattended keeps a remedy that needs nobody, and lets go where staff would be needed.
func unattended(given, attended Remedy) Remedy {
	if attended == RemedyStaff {
		attended = RemedyRelease
	}
	return cmp.Or(given, attended)
}

func (l *Lot) checkRemedies(r *report) {
	l.checkRemedySet(r, "", l.Remedies)
	given := l.Unattended
	l.checkRemedySet(r, "unattended", given)
	l.Unattended = Remedies{
		WhenNoEntry: unattended(given.WhenNoEntry, l.WhenNoEntry), WhenUnreadable: unattended(given.WhenUnreadable, l.WhenUnreadable),
		WhenAmbiguous: unattended(given.WhenAmbiguous, l.WhenAmbiguous), WhenFull: unattended(given.WhenFull, l.WhenFull),
	}
	between(r, "staff_wait", l.StaffWait, time.Second, time.Hour)
	if len(l.Attended) > maxListed {
		r.add("attended", "is over the limit of %d items", maxListed)
	}
	for i, hours := range l.Attended {
		stretch, err := hours.Stretch()
		if r.check(key("attended").item(i), err); stretch.NamesHolidays() {
			r.add(key("attended").item(i), `"hol" is for a tariff's bands only`)
		}
	}
	checkPatterns(r, "emergency_plates", l.EmergencyPlates)
}

func checkPatterns(r *report, at key, patterns []string) {
	if len(patterns) > maxListed {
		r.add(at, "is over the limit of %d items", maxListed)
	}
	for i, pattern := range patterns {
		if len(pattern) > maxNameLength || !strings.ContainsFunc(pattern, func(c rune) bool { return unicode.In(c, unicode.Letter, unicode.Digit) }) {
			r.add(at.item(i), `%.70q is not a plate pattern: write letters or digits, with * for any run and ? for any one, such as "WJ*"`, pattern)
		}
	}
}

func (l *Lot) checkRemedySet(r *report, at key, set Remedies) {
	check := func(name string, remedy Remedy, choices ...Remedy) {
		if r.has(at.dot(name)) {
			oneOf(r, at.dot(name), remedy, choices...)
		}
		if remedy == RemedyFlatFee && !r.has("flat_fee") {
			r.add("flat_fee", "is required, since %s is %q", at.dot(name), remedy)
		}
	}
	check("when_no_entry", set.WhenNoEntry, RemedyStaff, RemedyFlatFee, RemedyRelease)
	check("when_unreadable", set.WhenUnreadable, RemedyStaff, RemedyFlatFee, RemedyRelease)
	check("when_ambiguous", set.WhenAmbiguous, RemedyStaff, RemedyCheapest, RemedyFlatFee, RemedyRelease)
	check("when_full", set.WhenFull, RemedyRefuse, RemedyAdmit)
}
