package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"html/template"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/internal/web"
)

// expect checks a handler's status, and that a refusal is a problem document.
func expect(t *testing.T, handler http.Handler, r *http.Request, status int) *httptest.ResponseRecorder {
	t.Helper()
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	if w.Code != status {
		t.Errorf("%s %s from %s with %v: got %d, want %d: %s", r.Method, r.URL, r.RemoteAddr, r.Header, w.Code, status, w.Body)
	}
	if status >= 400 {
		var problem struct {
			Status int
			Detail string
		}
		err := json.Unmarshal(w.Body.Bytes(), &problem)
		if err != nil || problem.Status != status || problem.Detail == "" || w.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s %s: not a problem document: %s", r.Method, r.URL, w.Body)
		}
	}
	return w
}

func TestLocalOnly(t *testing.T) {
	const here = "127.0.0.1:5000"
	page := web.LocalOnly(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, test := range []struct {
		from, method, host, header, value string
		status                            int
	}{
		{here, "GET", "127.0.0.1:8080", "", "", 200},
		{here, "GET", "LOCALHOST", "", "", 200},
		{"[::1]:5000", "GET", "[::1]:8080", "", "", 200},
		{here, "POST", "localhost:8080", "", "", 200},
		{here, "POST", "localhost:8080", "Origin", "http://localhost:8080", 200},
		{here, "POST", "localhost:8080", "Sec-Fetch-Site", "same-origin", 200},

		{"192.0.2.1:5000", "GET", "localhost", "X-Forwarded-For", "127.0.0.1", 403},
		{here, "GET", "rebound.example", "", "", 403},
		{here, "GET", "localhost.example", "", "", 403},
		{here, "GET", "127.0.0.1.example:8080", "", "", 403},
		{here, "POST", "localhost:8080", "Origin", "http://other.example", 403},
		{here, "POST", "localhost:8080", "Origin", "http://localhost:9090", 403},
		{here, "POST", "localhost:8080", "Origin", "null", 403},
		{here, "POST", "localhost:8080", "Sec-Fetch-Site", "same-site", 403},
	} {
		r := httptest.NewRequest(test.method, "http://"+test.host+"/", nil)
		r.RemoteAddr = test.from
		r.Header.Set(test.header, test.value)
		w := expect(t, page, r, test.status)
		if test.status == 200 && !strings.Contains(w.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'") {
			t.Error("another site may frame the page")
		}
	}
}

func TestRoutesAndBodies(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /pay", func(w http.ResponseWriter, r *http.Request) {
		if body, ok := web.ReadJSON[struct{ Amount int }](w, r); ok {
			web.JSON(w, body)
		}
	})
	for body, status := range map[string]int{
		"{\"amount\":5}\r\n": 200, "": 400, `{"amount":5.5}`: 400, `{"sum":5}`: 400, `{"amount":5}{"amount":6}`: 400,
		strings.Repeat(" ", 16<<10) + "{}": 413,
	} {
		expect(t, web.Routes(mux), httptest.NewRequest(http.MethodPost, "/pay", strings.NewReader(body)), status)
	}
	expect(t, web.Routes(mux), httptest.NewRequest(http.MethodGet, "/other", nil), 404)
	if w := expect(t, web.Routes(mux), httptest.NewRequest(http.MethodGet, "/pay", nil), 405); w.Header().Get("Allow") != "POST" {
		t.Errorf("Allow is %q", w.Header().Get("Allow"))
	}
}

func TestALivePageStreamsChangesUntilTheServerStops(t *testing.T) {
	var shown atomic.Int32
	page := web.LivePage[int32]{
		Templates: template.Must(template.New("live").Parse("cars:\n{{.}}")),
		View:      func(*http.Request) int32 { return shown.Load() }, Changed: &wake.Bells{},
	}
	listener, err := web.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error, 1)
	go func() { served <- web.Serve(ctx, listener, page) }()

	request, _ := http.NewRequest(http.MethodGet, "http://"+listener.Addr().String(), nil)
	request.Header.Set("Accept", "text/event-stream")
	response, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	await := func(want string) (found bool) {
		for !found && lines.Scan() {
			found = lines.Text() == want
		}
		return found
	}
	first := await(`data: "cars:\n0"`)
	shown.Store(1)
	page.Changed.Ring()
	if !first || !await(`data: "cars:\n1"`) {
		t.Fatal("the stream ended early:", lines.Err())
	}
	stop()
	if await(`data: "cars:\n1"`) || lines.Err() != nil || <-served != nil {
		t.Error("the stream repeated itself, or did not end cleanly:", lines.Err())
	}
}
