package ledger

import (
	"context"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// saveRight brings the row of a pass or a blocked plate up to date with a fact.
func (t *tx) saveRight(*heldLot, fact.Fact) error { return nil }

// coverOf returns what its plate's pass does for a stay, or nil.
func coverOf(context.Context, source, string, stay.Stay) (*pass.Cover, error) { return nil, nil }
