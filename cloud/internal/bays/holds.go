package bays

import (
	"context"
	"strings"

	"github.com/google/uuid"
)

// Hold is a booking's claim on its bays, until its HeldUntil.
type Hold struct {
	Booking
	// Client stands for the buyer. It may hold Most bays of the slot at once, or any number if either is zero.
	Client string
	Most   int
	// Revision is that of the slot that the booking was made from.
	Revision int64
	// SeenFree says that a recent map shows its bays free, so it will probably be granted.
	SeenFree bool
}

// Limited reports whether the client's other holds count against this one.
func (h Hold) Limited() bool { return h.Client != "" && h.Most != 0 }

// Holds is where holds are kept. A hold frees itself when it runs out.
type Holds interface {
	// Take holds all of the bays or none. It refuses with Taken or TooManyHolds. Taking a hold again changes nothing.
	Take(ctx context.Context, hold Hold) error
	// Release gives up a booking's hold, if it has one. It leaves alone the bays that another has taken since.
	Release(ctx context.Context, b Booking) error
	// Held names a slot's bays that are held, in any order.
	Held(ctx context.Context, slot uuid.UUID) ([]string, error)
}

// RefuseTaken is the refusal of a hold on bays that somebody else has.
func RefuseTaken(names []string) error {
	return &Refusal{Reason: Taken, Bays: names, Text: "somebody else has taken " + strings.Join(names, ", ")}
}

// RefuseClient is the refusal of a hold past its client's limit.
func (h Hold) RefuseClient() error {
	return Refuse(TooManyHolds, "one buyer may hold %d bays of a slot at once; pay for some, or give them up", h.Most)
}
