// Package signing signs and verifies HTTP bodies as Standard Webhooks.
package signing

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	prefix = "whsec_"
	// shortestKey is the standard's least, in bytes. Whoever guesses the notices' key parks for free.
	shortestKey = 24
)

// Secret is "whsec_" and a key in base64.
type Secret string

func NewSecret() Secret {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return Secret(prefix + base64.StdEncoding.EncodeToString(key))
}

func (s Secret) key() ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(s), prefix))
	if err != nil {
		return nil, errors.New(`the secret is not "whsec_" followed by base64`)
	}
	return key, nil
}

func (s Secret) signer() (*webhooks.Webhook, error) {
	key, err := s.key()
	if err != nil {
		return nil, err
	}
	return webhooks.NewWebhookRaw(key)
}

// Check reports whether the secret is well formed, and too long to guess.
// A short one that is already stored still signs, so that no payment is stranded.
func (s Secret) Check() error {
	key, err := s.key()
	if err == nil && len(key) < shortestKey {
		return fmt.Errorf("the secret's key has %d bytes, and needs at least %d", len(key), shortestKey)
	}
	return err
}

// Verify checks a body against its webhook-id, webhook-timestamp and webhook-signature headers.
func (s Secret) Verify(body []byte, headers http.Header) error {
	signer, err := s.signer()
	if err != nil {
		return err
	}
	return signer.Verify(body, headers)
}

// Post returns a signed request that carries JSON. The id stays the same when a message is sent again.
func (s Secret) Post(ctx context.Context, url, id string, body []byte) (*http.Request, error) {
	signer, err := s.signer()
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	return request, nil
}
