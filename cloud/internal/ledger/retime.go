package ledger

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// retime puts right what the cloud had concluded from times that a gate has now moved.
func (t *tx) retime(lot *heldLot, s stay.Stay, moved fact.Retimed) error {
	if s.JoinedTo != uuid.Nil && moved.Exit != (fact.Move{}) {
		// The exit lives on as a copy in the stay that it was joined to.
		return t.authorAs(lot, fact.Header{Stay: s.JoinedTo, At: t.now()}, fact.Retimed{Exit: moved.Exit}, fact.Personal{})
	}
	if err := t.rebill(lot, s); err != nil {
		return err
	}
	return t.joinAround(lot, s)
}
