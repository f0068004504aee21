package phone

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/boomgate/boomgate/config"
)

func TestCancelledWorkIsAnsweredUnlessTheDriverHasLeft(t *testing.T) {
	kit := MustLoad(fstest.MapFS{"page/told.html": {Data: []byte(`{{define "told"}}{{.View.Hint}}{{end}}`)}, "words/en.toml": {}, "words/zh.toml": {}})
	var logged strings.Builder
	site := NewSite(Options{Settings: config.PayPage{RequestsPerMinute: 10}, Log: slog.New(slog.NewTextHandler(&logged, nil))})
	site.Handle("POST /pay", kit, func(v *Visit) error {
		turn, lose := context.WithCancel(v.Ctx)
		lose()
		return fmt.Errorf("cannot begin the checkout: %w", turn.Err())
	})
	pay := func(ctx context.Context) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		site.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/pay", nil))
		return w
	}

	gone, leave := context.WithCancel(t.Context())
	leave()
	if w := pay(gone); w.Body.Len() > 0 || logged.Len() > 0 {
		t.Errorf("a driver who had left was told %q, and the log has %q", w.Body, &logged)
	}
	w := pay(t.Context())
	if w.Code != http.StatusServiceUnavailable || !strings.Contains(w.Body.String(), "do not pay again") || !strings.Contains(logged.String(), "a page failed") {
		t.Errorf("a driver whose replica lost its turn got %d %q, and the log has %q", w.Code, w.Body, &logged)
	}
}
