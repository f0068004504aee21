// Package paypage serves the pages that anyone's phone may open: the driver's pay page, its posters, and the shop's page.
//
// Nothing here has a sign-in, and a cookie grants no action, so another site's form can do no more than its author could.
package paypage

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/config"
)

// Options is what the pages work on.
type Options struct {
	Ledger    *ledger.Ledger
	Providers *provider.Providers
	// Checkout is nil where none is configured. The pages then only show fees.
	Checkout *checkout.Service
	Settings config.PayPage
	Log      *slog.Logger
	// Now defaults to time.Now.
	Now func() time.Time
}

type pages struct {
	Options
	limits *limits
	// key seals the cookie that says which plate a phone has typed.
	key []byte
	// warned holds, by lot, the version of the file whose missing pay_url has been logged.
	warned sync.Map
}

// New returns the handler of /pay/ and /shop/.
func New(options Options) http.Handler {
	if options.Now == nil {
		options.Now = time.Now
	}
	p := &pages{Options: options, limits: newLimits(options.Settings), key: []byte(rand.Text())}
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*visit) error{
		"GET /pay/{lot}":                           inLot((*visit).search),
		"GET /pay/{lot}/{$}":                       inLot((*visit).search),
		"GET /pay/{lot}/{leaf}":                    (*visit).leaf,
		"GET /pay/{lot}/lane/{gate}/{lane}":        inLot((*visit).lane),
		"GET /pay/{lot}/lane/{gate}/{lane}/poster": inLot((*visit).lanePoster),
		"GET /pay/{lot}/stay/{stay}":               inLot((*visit).showStay),
		"POST /pay/{lot}/stay/{stay}":              inLot((*visit).pay),
		"GET /pay/{lot}/order/{order}":             inLot((*visit).showOrder),
		"GET /pay/{lot}/gate/{gate}/{ticket}":      inTicket((*visit).showTicket),
		"POST /pay/{lot}/gate/{gate}/{ticket}":     inTicket((*visit).payTicket),
		"POST /pay/test/{leaf}":                    (*visit).payTest,
		"GET /shop/{token}":                        inShop((*visit).showShop),
		"POST /shop/{token}":                       inShop((*visit).validate),
		"/":                                        func(*visit) error { return ledger.ErrNotFound },
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { p.serve(w, r, handle) })
	}
	return mux
}

// leaf tells a lot's poster from the test checkout. Their patterns overlap, since a lot may be called "test".
func (v *visit) leaf() error {
	switch {
	case v.r.PathValue("leaf") == "poster":
		return inLot((*visit).lotPoster)(v)
	case v.r.PathValue("lot") == "test":
		return v.showTest()
	}
	return ledger.ErrNotFound
}

func inLot(handle func(*visit) error) func(*visit) error {
	return func(v *visit) (err error) {
		id := v.r.PathValue("lot")
		if config.CheckID(id) != nil {
			return ledger.ErrNotFound
		}
		if v.lot, err = v.Ledger.Lot(v.ctx, id); err != nil {
			return err
		}
		v.home = v.path()
		return handle(v)
	}
}

func (p *pages) serve(w http.ResponseWriter, r *http.Request, handle func(*visit) error) {
	v := p.newVisit(w, r)
	err := v.count(p.limits.requests)
	if err == nil {
		err = handle(v)
	}
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return
	case errors.Is(err, errTooMany):
		err = v.tell(http.StatusTooManyRequests, v.note(caution, "too_many_requests"))
	case errors.Is(err, ledger.ErrNotFound):
		err = v.tell(http.StatusNotFound, v.note(caution, "no_such_page"))
	default:
		// The path is left out, since it can hold a shop's token or an order's id.
		p.Log.Error("a page failed", "route", r.Pattern, "error", err)
		err = v.tell(http.StatusServiceUnavailable, v.note(trouble, "unavailable"))
	}
	if err != nil {
		http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
	}
}
