package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
)

const (
	certificateBlock = "CERTIFICATE"
	requestBlock     = "CERTIFICATE REQUEST"
	keyBlock         = "PRIVATE KEY"
)

func NewKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

// Fingerprint names a key: it is the SHA-256 of its public half as a certificate holds it, and outlasts a renewal.
type Fingerprint string

func fingerprint(publicKeyInfo []byte) Fingerprint {
	sum := sha256.Sum256(publicKeyInfo)
	return Fingerprint(hex.EncodeToString(sum[:]))
}

func KeyOf(certificate *x509.Certificate) Fingerprint {
	return fingerprint(certificate.RawSubjectPublicKeyInfo)
}

// PublicKey is a key whose holder has proved to have its private half.
type PublicKey struct {
	Fingerprint Fingerprint
	key         *ecdsa.PublicKey
}

func publicKey(key any) (PublicKey, error) {
	curved, ok := key.(*ecdsa.PublicKey)
	if !ok || curved.Curve != elliptic.P256() {
		return PublicKey{}, errors.New("the key must be ECDSA on the curve P-256")
	}
	info, err := x509.MarshalPKIXPublicKey(curved)
	return PublicKey{fingerprint(info), curved}, err
}

// PublicKeyOf returns the key of a certificate that a TLS peer has shown.
func PublicKeyOf(certificate *x509.Certificate) (PublicKey, error) {
	return publicKey(certificate.PublicKey)
}

// NewRequest returns a certificate request in PEM. It names nobody, since the authority decides who the holder is.
func NewRequest(key *ecdsa.PrivateKey) (string, error) {
	der, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	return encode(requestBlock, der), err
}

// ParseRequest returns the key that signed a certificate request, and ignores all else in it.
func ParseRequest(text string) (PublicKey, error) {
	request, err := decode(text, requestBlock, x509.ParseCertificateRequest)
	if err != nil {
		return PublicKey{}, err
	}
	if err := request.CheckSignature(); err != nil {
		return PublicKey{}, err
	}
	return publicKey(request.PublicKey)
}

func EncodeCertificate(certificate *x509.Certificate) string {
	return encode(certificateBlock, certificate.Raw)
}

func ParseCertificate(text string) (*x509.Certificate, error) {
	return decode(text, certificateBlock, x509.ParseCertificate)
}

func EncodeKey(key *ecdsa.PrivateKey) (string, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return encode(keyBlock, der), err
}

func ParseKey(text string) (*ecdsa.PrivateKey, error) {
	parsed, err := decode(text, keyBlock, x509.ParsePKCS8PrivateKey)
	if err != nil {
		return nil, err
	}
	key, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, errors.New("the key is not ECDSA")
	}
	return key, nil
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// decode parses the first block of a kind.
func decode[T any](text, kind string, parse func([]byte) (T, error)) (none T, err error) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == kind {
			return parse(block.Bytes)
		}
	}
	return none, fmt.Errorf("there is no %s in PEM", kind)
}
