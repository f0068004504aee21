package till

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
)

// Fault is what goes wrong with calls to the API. Drivers can still pay.
type Fault string

const (
	Sound Fault = ""
	// Down answers 503 and does nothing.
	Down Fault = "down"
	// Mute does what a POST asks, and then drops the connection.
	Mute Fault = "mute"
)

func (t *Till) SetFault(fault Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fault = fault
}

// Faulty subjects an API to the fault that is set.
func (t *Till) Faulty(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.mu.Lock()
		fault := t.fault
		t.mu.Unlock()
		switch {
		case fault == Down:
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
		case fault == Mute && r.Method == http.MethodPost:
			api.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			api.ServeHTTP(w, r)
		}
	})
}

// Object is an answer's JSON. The simulators share no types with the code that they test.
type Object map[string]any

func Answer(w http.ResponseWriter, status int, body Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

// Page is where a driver pays.
type Page struct {
	Title, ReturnURL, CancelURL string
	Open                        bool
}

// Serve shows the page, and calls pay when its button is pressed.
func (p Page) Serve(w http.ResponseWriter, r *http.Request, pay func()) {
	switch {
	case !p.Open:
		http.Error(w, "This page can no longer be paid.", http.StatusGone)
	case r.Method == http.MethodPost:
		pay()
		http.Redirect(w, r, p.ReturnURL, http.StatusSeeOther)
	default:
		fmt.Fprintf(w, `<!doctype html><meta charset="utf-8"><h1>%s</h1><form method="post"><button>Pay</button></form><a href="%s">Back</a>`,
			html.EscapeString(p.Title), html.EscapeString(p.CancelURL))
	}
}

// Pay presses a page's button, and returns where the driver is sent without going there.
func Pay(ctx context.Context, pageURL string) (returnURL string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, pageURL, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusSeeOther {
		return "", fmt.Errorf("the page answered %s", response.Status)
	}
	return response.Header.Get("Location"), nil
}
