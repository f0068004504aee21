package enrollment

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/boomgate/boomgate/internal/pki"
)

// Both routes take a POST. A renewal has no body: the gate proves its key in the TLS handshake.
const (
	EnrollPath = "/enrollment/v1/enroll"
	RenewPath  = "/enrollment/v1/renew"
	// MaxBody is many times a request or an answer.
	MaxBody      = 16 << 10
	answerWithin = 30 * time.Second
)

// ErrRefused is the cloud's own word that the token or the key is no good, so that asking again is no use.
var ErrRefused = errors.New("the cloud refuses")

// Application asks for a first certificate.
type Application struct {
	Secret string `json:"secret"`
	// Request is a certificate request in PEM.
	Request string `json:"request"`
}

// Papers is the answer on both routes. Certificates are in PEM.
type Papers struct {
	// Cloud is the host and port to renew at, and Broker is the URL to connect to.
	Cloud       string `json:"cloud"`
	Broker      string `json:"broker"`
	Authority   string `json:"authority"`
	Certificate string `json:"certificate"`
	// Revoked holds a pki.Revocation for each revoked key of the lot's gates, with spaces between.
	Revoked string `json:"revoked,omitempty"`
}

// With joins the papers to the key that they were issued for, and says whose they are.
func (p Papers) With(key *ecdsa.PrivateKey) (pki.Credential, pki.Identity, error) {
	authority, authorityErr := pki.ParseCertificate(p.Authority)
	certificate, certificateErr := pki.ParseCertificate(p.Certificate)
	if err := errors.Join(authorityErr, certificateErr); err != nil {
		return pki.Credential{}, pki.Identity{}, err
	}
	credential := pki.Credential{Authority: authority, Certificate: certificate, Key: key}
	id, err := credential.Check()
	return credential, id, err
}

var isCloud = pki.Is(pki.Identity{Role: pki.Cloud})

// Enroll spends a token on a key. Asking again with the same key is harmless.
func Enroll(ctx context.Context, token Token, key *ecdsa.PrivateKey) (Papers, error) {
	request, err := pki.NewRequest(key)
	if err != nil {
		return Papers{}, err
	}
	body, err := json.Marshal(Application{Secret: token.Secret, Request: request})
	if err != nil {
		return Papers{}, err
	}
	return post(ctx, token.Cloud, EnrollPath, pki.Pinned(token.Authority, isCloud), body)
}

// Renew returns the papers that the gate should hold now. It is the cloud, with its better clock, that says when a new certificate is due.
func Renew(ctx context.Context, cloud string, credential pki.Credential) (Papers, error) {
	return post(ctx, cloud, RenewPath, credential.Client(isCloud, time.Time{}), nil)
}

func post(ctx context.Context, cloud, path string, trust *tls.Config, body []byte) (papers Papers, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+cloud+path, bytes.NewReader(body))
	if err != nil {
		return papers, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return papers, fmt.Errorf("cannot reach the cloud at %s: %w", cloud, err)
	}
	defer response.Body.Close()
	answer := json.NewDecoder(io.LimitReader(response.Body, MaxBody))
	if response.StatusCode == http.StatusOK {
		err = answer.Decode(&papers)
		return papers, err
	}
	var problem struct{ Detail string }
	_ = answer.Decode(&problem) // The status is enough without it.
	if response.StatusCode == http.StatusForbidden {
		return papers, fmt.Errorf("%w: %s", ErrRefused, problem.Detail)
	}
	return papers, fmt.Errorf("the cloud at %s answered %s: %s", cloud, response.Status, problem.Detail)
}
