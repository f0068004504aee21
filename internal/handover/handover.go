// Package handover passes a secret over a channel that others may read, by HPKE (RFC 9180).
// It does not say who is at the other end: the channel must.
package handover

import (
	"crypto/ecdh"
	"crypto/hpke"
)

var kem = hpke.DHKEM(ecdh.X25519())

// Receiver lives only in memory, so what was recorded of the channel is of no use to a later thief.
type Receiver struct{ key hpke.PrivateKey }

func NewReceiver() (Receiver, error) {
	key, err := kem.GenerateKey()
	return Receiver{key}, err
}

// PublicKey is what the sender needs for Seal.
func (r Receiver) PublicKey() []byte { return r.key.PublicKey().Bytes() }

// Open fails unless the secret was sealed for this receiver and purpose.
func (r Receiver) Open(purpose string, sealed []byte) ([]byte, error) {
	return hpke.Open(r.key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), sealed)
}

func Seal(publicKey []byte, purpose string, secret []byte) ([]byte, error) {
	to, err := kem.NewPublicKey(publicKey)
	if err != nil {
		return nil, err
	}
	return hpke.Seal(to, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), secret)
}
