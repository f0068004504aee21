package ledger

import "github.com/boomgate/boomgate/cloud/internal/books"

// book adds to the books what no stay's facts show. The lot is nil for money whose lot is unknown.
func (t *tx) book(*heldLot, books.Entry) {}
