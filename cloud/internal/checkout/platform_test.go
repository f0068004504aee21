package checkout_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/checkout/platform"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
)

func TestAPlatformsBadAnswerIsAnErrorThatNamesItsFault(t *testing.T) {
	t.Parallel()
	c := orders.Checkout{Order: orders.Order{ID: "OURS"}}
	calls := map[string]func(context.Context, checkout.System) error{
		"open":   func(ctx context.Context, s checkout.System) error { _, err := s.Open(ctx, c); return err },
		"status": func(ctx context.Context, s checkout.System) error { _, err := s.Look(ctx, c); return err },
		"refund": func(ctx context.Context, s checkout.System) error {
			_, err := s.Refund(ctx, orders.Refund{ID: "r"})
			return err
		},
		"statement": func(ctx context.Context, s checkout.System) error {
			_, err := s.Statement(ctx, time.Time{}, time.Now())
			return err
		},
	}
	const line = `{"type":"payment","id":"t","amount":1,"currency":"CNY","at":"2026-03-01T08:00:00Z"}`
	for _, bad := range []struct {
		call         string
		status       int
		answer, says string
	}{
		{"open", 200, `{"url":"javascript:pay()"}`, "is not a web address"},
		{"open", 200, `<html>`, "not the JSON expected"},
		{"status", 200, `{"state":"paid"}`, `"paid" is neither`},
		{"status", 200, `{"state":"closed","payments":[{"id":"t","order":"OTHER","amount":1,"currency":"CNY"}]}`, "another order"},
		{"status", 200, `{"state":"closed","payments":[{"id":"t","order":"OURS","amount":5.00,"currency":"CNY"}]}`, "decimal point"},
		{"refund", 400, `{"state":"failed"}`, "400"},
		{"refund", 200, `{}`, "state: "},
		{"statement", 200, `{"lines":[` + line + `],"next":"1"}`, "do not move on"},
		{"statement", 200, `{"lines":[` + line + `,` + strings.Replace(line, `"t"`, `""`, 1) + `]}`, "line 2: id: it is missing"},
		{"statement", 501, ``, "upload its statement"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(bad.status)
			_, _ = io.WriteString(w, bad.answer)
		}))
		system := got(platform.New(config.Checkout{URL: server.URL, SecretFile: filepath.Join(t.TempDir(), "secret")}))(t)
		if err := calls[bad.call](t.Context(), system); err == nil || !strings.Contains(err.Error(), bad.says) {
			t.Errorf("/%s answered %s, which gave %v", bad.call, bad.answer, err)
		}
		server.Close()
	}
}
