package test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// answer is an HTTP response, read to its end.
type answer struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

func newRequest(t *testing.T, c rig.Client, method, path, body string) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.URL+path, strings.NewReader(body))
	must(t, err)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return request
}

func send(t *testing.T, request *http.Request) answer {
	t.Helper()
	response, err := (&http.Client{Timeout: patience}).Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return answer{t, request.Method + " " + request.URL.Path, response.StatusCode, response.Header, string(body)}
}

func call(t *testing.T, c rig.Client, method, path, body string) answer {
	t.Helper()
	return send(t, newRequest(t, c, method, path, body))
}

// get returns the body of an answer that must be 200.
func get(t *testing.T, c rig.Client, path string) string {
	t.Helper()
	return call(t, c, http.MethodGet, path, "").want(http.StatusOK).body
}

func (a answer) want(status int) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%s: status %d, want %d: %s", a.request, a.status, status, a.body)
	}
	return a
}

// wantProblem checks that the answer is an error as RFC 9457 describes, and that it names its cause.
func (a answer) wantProblem(status int, mentions ...string) {
	a.t.Helper()
	a.want(status)
	must(a.t, same(a.request+": Content-Type", a.header.Get("Content-Type"), "application/problem+json"))
	problem := decode[struct {
		Title, Detail string
		Status        int
	}](a.t, a.body)
	if problem.Status != status || problem.Title == "" || problem.Detail == "" {
		a.t.Fatalf("%s: an incomplete problem: %s", a.request, a.body)
	}
	must(a.t, contains(a.request, a.body, mentions...))
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}
