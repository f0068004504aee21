package lane

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Backdate says when a car with no entry came in. That begins its stay, which is then priced like any other.
type Backdate struct {
	Entered time.Time
	Turn    *uint64
	By      string
}

// LacksEntry reports whether a car waits at an exit with no entry that was seen, and nothing has been paid or waived for it.
func (s State) LacksEntry() bool {
	return s.Direction == config.Exit && s.Car.Waiting() && (s.Car.Stay == uuid.Nil || s.Car.provisional && !s.Car.paid)
}

func (b Backdate) apply(s *step) {
	if s.outdated(b.Turn) {
		return
	}
	car := &s.Car
	// An entry or a payment may have landed since the last look.
	if s.LacksEntry() {
		s.place()
	}
	switch {
	case !s.LacksEntry():
		s.Refusal = HasEntry
		return
	case car.Plate != "" && b.Entered.Before(s.LastExit(car.Plate)):
		// The earlier stay would be the plate's latest, and hide this one.
		s.Refusal = LeftSince
		return
	}
	s.by = b.By
	named := car.Plate
	if s.reread(car.Read); named == "" {
		named = s.newCode()
	}
	car.Plate, car.Stay, car.named, car.provisional, car.lastSeen = named, s.NewID(), true, true, s.Uptime
	car.Verdict, car.Currency = verdict.NoEntry, s.Policy.Money()
	s.record(fact.Entered{
		Lane: s.ID, Since: b.Entered.UTC(), Tariff: s.Policy.ClassOf(named, "").Hash, Currency: car.Currency, StaleAfter: s.Policy.StaleAfter,
	}, "")
}
