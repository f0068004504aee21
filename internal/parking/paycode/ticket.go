// Package paycode lets a payment reach a gate that is offline, by way of the driver. The gate shows a signed
// Ticket, the cloud sells its Code, and the gate checks that with the Key that only those two have.
package paycode

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// ErrTicket is text that is no ticket, or not one that the key has signed.
var ErrTicket = errors.New("it is not a ticket of this gate's")

// ErrLaterTicket is one that begins with a number and a dot, as every later format's must. This format's has no dot.
var ErrLaterTicket = errors.New("the gate's ticket has a later format; install a later boomgate-cloud")

var laterPrefix = regexp.MustCompile(`^\d+\.`)

// ReferencePrefix begins the reference of every ticket's payment.
const ReferencePrefix = "code:"

var encoding = base64.RawURLEncoding.Strict()

// Ticket is a gate's word on what a stay owes. It holds no time, which a booth may have wrong, and no plate.
type Ticket struct {
	Gate     string         `json:"gate"`
	Stay     uuid.UUID      `json:"stay"`
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	// Paid is what the gate knew the stay to have paid. It tells a top-up from an earlier fee of the same amount.
	Paid money.Amount `json:"paid"`
}

// Reference names the ticket's payment, in the gate's fact and in the cloud's.
func (t Ticket) Reference() string {
	return ReferencePrefix + t.Gate + ":" + encoding.EncodeToString(t.terms())
}

// OfReference returns the ticket that a payment was for, if it was for one.
func OfReference(reference string) (Ticket, bool) {
	rest, marked := strings.CutPrefix(reference, ReferencePrefix)
	gate, text, _ := strings.Cut(rest, ":")
	terms, err := encoding.DecodeString(text)
	if !marked || err != nil {
		return Ticket{}, false
	}
	return readTerms(gate, terms)
}

// terms are packed tight, since every byte makes the QR code finer.
func (t Ticket) terms() []byte {
	packed := binary.AppendUvarint(t.Stay[:], uint64(t.Amount))
	return append(binary.AppendUvarint(packed, uint64(t.Paid)), t.Currency...)
}

func readTerms(gate string, terms []byte) (t Ticket, ok bool) {
	t.Gate, terms = gate, terms[copy(t.Stay[:], terms):]
	for _, into := range []*money.Amount{&t.Amount, &t.Paid} {
		amount, size := binary.Uvarint(terms)
		if size <= 0 || amount > uint64(money.Max) {
			return Ticket{}, false
		}
		*into, terms = money.Amount(amount), terms[size:]
	}
	t.Currency = money.Currency(terms)
	isCurrency := len(terms) == 3 && !strings.ContainsFunc(string(terms), func(r rune) bool { return r < 'A' || r > 'Z' })
	return t, isCurrency && t.Stay != uuid.Nil && t.Amount > 0
}
