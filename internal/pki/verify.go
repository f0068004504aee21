package pki

import (
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"time"
)

// Pool holds just this authority.
func Pool(authority *x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(authority)
	return pool
}

// Verify returns who an authority says a TLS peer is. It reads no clock, since a booth's may be years out: it refuses
// only a certificate that had expired by floor, a time that is known to have passed. The zero floor refuses none.
func Verify(shown []*x509.Certificate, authority *x509.Certificate, usage x509.ExtKeyUsage, floor time.Time) (Identity, error) {
	if len(shown) == 0 {
		return Identity{}, errors.New("the other end showed no certificate")
	}
	leaf := shown[0]
	at := slices.MaxFunc([]time.Time{floor, leaf.NotBefore}, time.Time.Compare)
	if _, err := leaf.Verify(x509.VerifyOptions{Roots: Pool(authority), KeyUsages: []x509.ExtKeyUsage{usage}, CurrentTime: at}); err != nil {
		return Identity{}, err
	}
	return IdentityOf(leaf)
}

// Credential is a certificate with its key, and the authority that its holder trusts.
type Credential struct {
	Authority, Certificate *x509.Certificate
	Key                    *ecdsa.PrivateKey
}

// Check returns whose credential it is, if its three parts belong together.
func (c Credential) Check() (Identity, error) {
	if !c.Key.PublicKey.Equal(c.Certificate.PublicKey) {
		return Identity{}, errors.New("the certificate is for another key")
	}
	return Verify([]*x509.Certificate{c.Certificate}, c.Authority, x509.ExtKeyUsageClientAuth, time.Time{})
}

// chain ends with the authority, for a peer that has only its fingerprint.
func (c Credential) chain() *tls.Certificate {
	return &tls.Certificate{Certificate: [][]byte{c.Certificate.Raw, c.Authority.Raw}, Leaf: c.Certificate, PrivateKey: c.Key}
}

// Client returns TLS settings that show the certificate, and know a server by its identity and not by its host name. Floor is as for Verify.
func (c Credential) Client(accept func(Identity) error, floor time.Time) *tls.Config {
	settings := verifying(func(shown []*x509.Certificate) error { return verifyServer(shown, c.Authority, accept, floor) })
	settings.Certificates = []tls.Certificate{*c.chain()}
	return settings
}

// TowardsBroker is Client for a broker. Where settings name authorities of their own, it keeps their check and only adds the certificate.
func (c Credential) TowardsBroker(settings *tls.Config, floor time.Time) *tls.Config {
	ours := c.Client(Is(Identity{Role: Broker}), floor)
	if settings.RootCAs == nil {
		return ours
	}
	theirs := settings.Clone()
	theirs.Certificates = ours.Certificates
	return theirs
}

// Pinned returns TLS settings for a client that has no certificate yet, and knows only its authority's fingerprint.
func Pinned(authority Fingerprint, accept func(Identity) error) *tls.Config {
	return verifying(func(shown []*x509.Certificate) error {
		i := slices.IndexFunc(shown, func(c *x509.Certificate) bool { return KeyOf(c) == authority })
		// Anybody can put the authority's key in a certificate, but only the authority can sign with it.
		if i < 0 || shown[0].CheckSignatureFrom(shown[i]) != nil {
			return errors.New("the other end's certificate is from another authority")
		}
		return verifyServer(shown, shown[i], accept, time.Time{})
	})
}

func verifyServer(shown []*x509.Certificate, authority *x509.Certificate, accept func(Identity) error, floor time.Time) error {
	server, err := Verify(shown, authority, x509.ExtKeyUsageServerAuth, floor)
	if err != nil {
		return err
	}
	return accept(server)
}

// verifying puts a check in the place of the usual one, which needs the right time.
func verifying(check func(shown []*x509.Certificate) error) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error { return check(state.PeerCertificates) },
	}
}
