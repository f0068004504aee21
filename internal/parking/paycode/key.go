package paycode

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// signatureSize is 80 bits, which can be tried only against the cloud's pages.
const signatureSize = 10

// Key is the secret of one gate and the cloud.
type Key [sha256.Size]byte

// KeyOf derives a gate's key from the cloud's secret, so that every backup of the ledger holds it.
// Identity tells the computers apart that have had the gate's id, and may be empty.
func KeyOf(secret []byte, lot, gate, identity string) Key {
	return sum(secret, fmt.Sprintf("pay codes %q %q %q", lot, gate, identity))
}

// Format keeps the key out of logs and errors.
func (Key) Format(to fmt.State, _ rune) { fmt.Fprint(to, "(secret)") }

// Path is where the cloud's pages sell a ticket's code.
func (k Key) Path(lot string, t Ticket) string {
	return fmt.Sprintf("/pay/%s/gate/%s/%s", lot, t.Gate, encoding.EncodeToString(append(t.terms(), k.signature(t)...)))
}

// Open reads the last part of a Path.
func (k Key) Open(gate, text string) (Ticket, error) {
	if laterPrefix.MatchString(text) {
		return Ticket{}, ErrLaterTicket
	}
	signed, err := encoding.DecodeString(text)
	end := len(signed) - signatureSize
	if err != nil || end < 0 {
		return Ticket{}, ErrTicket
	}
	t, ok := readTerms(gate, signed[:end])
	if !ok || !hmac.Equal(signed[end:], k.signature(t)) {
		return Ticket{}, ErrTicket
	}
	return t, nil
}

func (k Key) signature(t Ticket) []byte {
	whole := sum(k[:], "ticket "+t.Reference())
	return whole[:signatureSize]
}

// Code is what the driver is given for paying a ticket.
func (k Key) Code(t Ticket) Code {
	whole := sum(k[:], "code "+t.Reference())
	return Code(fmt.Sprintf("%0*d", Digits, binary.BigEndian.Uint64(whole[:])%codes))
}

// Accepts reports whether a code is the ticket's.
func (k Key) Accepts(t Ticket, c Code) bool { return hmac.Equal([]byte(k.Code(t)), []byte(c)) }

func sum(key []byte, text string) [sha256.Size]byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return [sha256.Size]byte(mac.Sum(nil))
}
