package orders

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Direction says which way money moved.
type Direction string

const (
	In  Direction = "payment"
	Out Direction = "refund"
)

// Movement is a payment or a refund, as our ledger or the payment system lists it.
type Movement struct {
	Type Direction `json:"type" enum:"payment,refund"`
	// ID is the payment system's. It is empty for a refund of which that has not told us.
	ID       string         `json:"id"`
	Payment  string         `json:"payment,omitempty" doc:"For a refund, the id of what it gives back"`
	Order    string         `json:"order,omitempty"`
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	At       time.Time      `json:"at,omitzero"`
	// Lot is empty where the order is not one of ours.
	Lot string `json:"lot,omitempty"`
	Row int    `json:"row,omitempty" doc:"Its row in an uploaded statement"`
	// Key is the ledger's own name for one of ours.
	Key string `json:"-"`
	// Optional marks one of ours that the payment system need not list: it went another way, or has not been sent yet.
	Optional bool `json:"-"`
}
