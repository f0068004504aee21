// Package phone is what the pages that anyone's phone may open have in common: their frame, language and limits,
// and the trip to the checkout.
//
// Nothing here has a sign-in, and a cookie grants no action, so another site's form can do no more than its author could.
package phone

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
)

// Options is what the pages work on.
type Options struct {
	Ledger *ledger.Ledger
	// Checkout is nil where none is configured. The pages then take no payment.
	Checkout *checkout.Service
	Settings config.PayPage
	Log      *slog.Logger
	// Clock defaults to time.Now.
	Clock func() time.Time
}

// Site serves the pages that have been added to it, under one limit for each client.
type Site struct {
	Options
	mux      *http.ServeMux
	requests Limit
	// warned holds, by lot, the version of the file whose missing pay_url has been logged.
	warned sync.Map
}

func NewSite(options Options) *Site {
	if options.Clock == nil {
		options.Clock = time.Now
	}
	return &Site{Options: options, mux: http.NewServeMux(), requests: PerMinute(options.Settings.RequestsPerMinute)}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Handle adds a page. An error from it is answered with a page too, and [ledger.ErrNotFound] with a 404.
func (s *Site) Handle(route string, kit *Kit, handle func(*Visit) error) {
	s.mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		v := s.newVisit(w, r, kit)
		err := v.Count(s.requests)
		if err == nil {
			err = handle(v)
		}
		// Work is also cancelled when this replica loses its turn at it, and then the driver is still there.
		left := errors.Is(err, context.Canceled) && r.Context().Err() != nil
		if err != nil && !left && v.apologise(err) != nil {
			http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
		}
	})
}

func (v *Visit) apologise(cause error) error {
	note := func(t Tone, m Message) Note { return noteFrom(catalogue, v.Language(), t, m) }
	switch {
	case errors.Is(cause, errTooMany):
		return v.Tell(http.StatusTooManyRequests, note(Caution, "too_many_requests"))
	case errors.Is(cause, ledger.ErrNotFound):
		return v.Tell(http.StatusNotFound, note(Caution, "no_such_page"))
	}
	// The path is left out, since it can hold a shop's token or an order's id.
	v.Log.Error("a page failed", "route", v.R.Pattern, "error", cause)
	return v.Tell(http.StatusServiceUnavailable, note(Trouble, "unavailable"))
}
