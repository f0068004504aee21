package signing

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"testing"
	"time"
)

func TestOnlyAFreshUnalteredMessageFromTheSecretsHolderVerifies(t *testing.T) {
	secret, body := NewSecret(), []byte(`{"amount":500}`)
	request, err := secret.Post(t.Context(), "https://ops.invalid", "m1", body)
	if err != nil {
		t.Fatal(err)
	}
	if err := secret.Verify(body, request.Header); err != nil {
		t.Fatal(err)
	}
	if NewSecret().Verify(body, request.Header) == nil || secret.Verify([]byte(`{"amount":900}`), request.Header) == nil {
		t.Error("another secret or another body passed")
	}

	signer, _ := secret.signer()
	then := time.Now().Add(-6 * time.Minute)
	signature, _ := signer.Sign("m1", then, body)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(then.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)
	if secret.Verify(body, request.Header) == nil {
		t.Error("a message signed 6 minutes ago passed")
	}
}

func TestANewKeyNeeds24Bytes(t *testing.T) {
	for size, want := range map[int]string{6: "the secret's key has 6 bytes, and needs at least 24", 23: "the secret's key has 23 bytes, and needs at least 24", 24: "<nil>"} {
		secret := Secret(prefix + base64.StdEncoding.EncodeToString(make([]byte, size)))
		if got := fmt.Sprint(secret.Check()); got != want {
			t.Errorf("%d bytes: got %q, want %q", size, got, want)
		}
		if request, err := secret.Post(t.Context(), "http://127.0.0.1/", "m1", nil); err != nil || secret.Verify(nil, request.Header) != nil {
			t.Errorf("a stored key of %d bytes no longer signs (%v)", size, err)
		}
	}
}

func TestAMalformedSecretIsRefused(t *testing.T) {
	for _, secret := range []Secret{"", "whsec_", "whsec_not base64"} {
		if secret.Check() == nil {
			t.Errorf("%q passed", secret)
		}
	}
}
