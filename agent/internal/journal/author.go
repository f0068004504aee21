package journal

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Author is a gate at one moment, writing facts.
type Author struct {
	Gate, Lot string
	Clock     clock.Reading
	// By is the person whom the gate acts for, if any.
	By string
}

// Fact makes a fact about a stay, or about none if that is uuid.Nil.
func (a Author) Fact(stay uuid.UUID, body fact.Body, personal fact.Personal) (fact.Fact, error) {
	return a.FactWithID(ids.New(), stay, body, personal)
}

// FactWithID is Fact for one that other facts already refer to.
func (a Author) FactWithID(id, stay uuid.UUID, body fact.Body, personal fact.Personal) (fact.Fact, error) {
	header := fact.Header{ID: id, Lot: a.Lot, Stay: stay, At: a.Clock.Wall, Gate: a.Gate, ClockTrusted: a.Clock.Trusted}
	personal.By = cmp.Or(personal.By, a.By)
	return fact.New(header, body, personal)
}
