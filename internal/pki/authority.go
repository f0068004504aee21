package pki

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"net/url"
	"sync"
	"time"
)

const (
	// backdating allows for a broker whose clock is behind the authority's.
	backdating = time.Hour
	// ownLife is that of a certificate whose key lives only in the authority's own process.
	ownLife = 30 * 24 * time.Hour
)

// An authority never expires, since no gate in the field could be told of its successor. RFC 5280 sets this end aside for that.
var always, never = time.Unix(0, 0), time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)

// Authority signs certificates.
type Authority struct {
	Certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes an authority, and returns it in the form to keep. That holds its private key.
func NewAuthority(name string) (stored string, err error) {
	key, err := NewKey()
	if err != nil {
		return "", err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: always, NotAfter: never,
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return "", err
	}
	private, err := EncodeKey(key)
	return encode(certificateBlock, der) + private, err
}

func ParseAuthority(stored string) (*Authority, error) {
	certificate, err := ParseCertificate(stored)
	if err != nil {
		return nil, err
	}
	key, err := ParseKey(stored)
	return &Authority{certificate, key}, err
}

// Terms is what a certificate is to say.
type Terms struct {
	Identity
	// Hosts are the names and addresses of a server, for clients that know it by those.
	Hosts []string
	Life  time.Duration
}

func (a *Authority) Issue(terms Terms, to PublicKey, now time.Time) (*x509.Certificate, error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: terms.CommonName()}, URIs: []*url.URL{terms.uri()},
		NotBefore: now.Add(-backdating), NotAfter: now.Add(terms.Life),
		BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: terms.usages(),
	}
	for _, host := range terms.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.Certificate, to.key, a.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

// Due is when a certificate should be renewed: half way through its life.
func Due(certificate *x509.Certificate) time.Time {
	return certificate.NotBefore.Add(certificate.NotAfter.Sub(certificate.NotBefore) / 2)
}

// Fresh reports whether a certificate has begun, and is not yet due.
func Fresh(certificate *x509.Certificate, now time.Time) bool {
	return !now.Before(certificate.NotBefore) && now.Before(Due(certificate))
}

// Own is a credential of the authority's own process. It renews itself, and is safe for concurrent use.
type Own struct {
	authority *Authority
	terms     Terms
	now       func() time.Time

	mu      sync.Mutex
	current Credential
}

func (a *Authority) Own(id Identity, hosts []string, now func() time.Time) *Own {
	return &Own{authority: a, terms: Terms{id, hosts, ownLife}, now: now}
}

func (o *Own) Credential() (Credential, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.current.Certificate != nil && Fresh(o.current.Certificate, o.now()) {
		return o.current, nil
	}
	key, err := NewKey()
	if err != nil {
		return Credential{}, err
	}
	issued, err := o.authority.Issue(o.terms, PublicKey{key: &key.PublicKey}, o.now())
	if err != nil {
		return Credential{}, err
	}
	o.current = Credential{Authority: o.authority.Certificate, Certificate: issued, Key: key}
	return o.current, nil
}

// Serve is for a TLS server's GetCertificate.
func (o *Own) Serve(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	current, err := o.Credential()
	if err != nil {
		return nil, err
	}
	return current.chain(), nil
}

// RevocationList returns a CRL in PEM. It never falls due, since OpenSSL refuses everybody once one has.
func (a *Authority) RevocationList(revoked []x509.RevocationListEntry, now time.Time) (string, error) {
	der, err := x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
		Number: big.NewInt(now.UnixNano()), ThisUpdate: now.Add(-backdating), NextUpdate: never, RevokedCertificateEntries: revoked,
	}, a.Certificate, a.key)
	return encode("X509 CRL", der), err
}
