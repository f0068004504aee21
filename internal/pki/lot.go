package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"strings"
	"time"
)

// Revocation is an authority's signed word that a key is revoked for good. Anybody may
// pass it on, and it needs no clock. It is one word: the key's fingerprint, a colon and the signature.
type Revocation string

func revocationDigest(key Fingerprint) []byte {
	sum := sha256.Sum256([]byte("boomgate revoked key " + key))
	return sum[:]
}

// Revoke gives the same notice each time, since with no source of chance ECDSA follows RFC 6979.
func (a *Authority) Revoke(key Fingerprint) (Revocation, error) {
	signature, err := a.key.Sign(nil, revocationDigest(key), crypto.SHA256)
	return Revocation(string(key) + ":" + base64.RawURLEncoding.EncodeToString(signature)), err
}

// Key is the one that the notice claims to revoke.
func (r Revocation) Key() Fingerprint {
	key, _, _ := strings.Cut(string(r), ":")
	return Fingerprint(key)
}

func (r Revocation) SignedBy(authority *x509.Certificate) bool {
	_, encoded, _ := strings.Cut(string(r), ":")
	signature, err := base64.RawURLEncoding.DecodeString(encoded)
	signer, ok := authority.PublicKey.(*ecdsa.PublicKey)
	// The decoder skips line breaks, with which a notice could be padded to any size.
	return err == nil && ok && !strings.ContainsAny(encoded, "\r\n") && ecdsa.VerifyASN1(signer, revocationDigest(r.Key()), signature)
}

// Mutual returns TLS settings for either end of a connection between equals. They read no clock, and so take an expired certificate.
func (c Credential) Mutual(accept func(*x509.Certificate) error) *tls.Config {
	settings := verifying(func(shown []*x509.Certificate) error {
		if _, err := Verify(shown, c.Authority, x509.ExtKeyUsageServerAuth, time.Time{}); err != nil {
			return err
		}
		return accept(shown[0])
	})
	settings.Certificates, settings.ClientAuth = []tls.Certificate{*c.chain()}, tls.RequireAnyClientCert
	return settings
}

// IssueForGood makes a key, and a certificate that nothing need renew. It reads no clock.
func (a *Authority) IssueForGood(id Identity) (Credential, error) {
	const life = 250 * 365 * 24 * time.Hour
	key, err := NewKey()
	if err != nil {
		return Credential{}, err
	}
	issued, err := a.Issue(Terms{Identity: id, Life: life}, PublicKey{key: &key.PublicKey}, always.Add(backdating))
	return Credential{Authority: a.Certificate, Certificate: issued, Key: key}, err
}

// Encode returns the certificate, the authority's and the private key, in PEM.
func (c Credential) Encode() (string, error) {
	key, err := EncodeKey(c.Key)
	return EncodeCertificate(c.Certificate) + EncodeCertificate(c.Authority) + key, err
}

// ParseCredential reads what Encode wrote, and says whose it is.
func ParseCredential(text string) (c Credential, id Identity, err error) {
	_, rest := pem.Decode([]byte(text))
	if c.Certificate, err = ParseCertificate(text); err != nil {
		return c, id, err
	}
	if c.Certificate.IsCA {
		return c, id, errors.New("it is an authority's file, which belongs on no gate")
	}
	if c.Authority, err = ParseCertificate(string(rest)); err != nil {
		return c, id, err
	}
	if c.Key, err = ParseKey(text); err != nil {
		return c, id, err
	}
	id, err = c.Check()
	return c, id, err
}
