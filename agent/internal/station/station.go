// Package station serves pay stations, on an address of their own: find a car, quote its fee, and report the payment.
package station

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/web"
)

// retryEvery paces the attempts to listen, and the looks at the tokens and the certificate.
const retryEvery = 2 * time.Second

// API is the gate as pay stations see it.
type API struct{ *control.Control }

// Check reports every fault in the files that a gate's pay stations need.
func Check(gate *config.Gate) error {
	if gate.StationAPI == nil {
		return nil
	}
	_, err := readTokens(gate.Stations)
	if _, tlsErr := web.Certificate(gate.StationAPI.CertFile, gate.StationAPI.KeyFile); tlsErr != nil {
		err = errors.Join(err, fmt.Errorf("station_api.%w", tlsErr))
	}
	return err
}

// Run serves until ctx ends. The lanes must work without it, so what it lacks raises an alarm and is tried again.
func (a API) Run(ctx context.Context) {
	if a.Gate.StationAPI == nil {
		return
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { repeat(ctx, func() { a.report("files", Check(a.Gate)) }) })
	repeat(ctx, func() { a.report("listen", a.serve(ctx)) })
}

func repeat(ctx context.Context, do func()) {
	for ctx.Err() == nil {
		do()
		select {
		case <-time.After(retryEvery):
		case <-ctx.Done():
		}
	}
}

func (a API) serve(ctx context.Context) error {
	api := a.Gate.StationAPI
	listener, err := web.Listen(api.Listen)
	if err != nil {
		return err
	}
	a.report("listen", nil)
	return web.Serve(ctx, web.Secure(listener, api.CertFile, api.KeyFile), a.Handler())
}

func (a API) report(subject string, trouble error) {
	cause := strings.ReplaceAll(fmt.Sprint(trouble), "\n", "; ")
	a.Alarms.Set(trouble != nil, alarm.Alarm{Code: alarm.Station, Subject: subject, Severity: alarm.Warning,
		Text: fmt.Sprintf("A pay station may not be able to reach this gate. Take cash meanwhile (%s).", cause)})
}

func (a API) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/stays", a.find)
	mux.HandleFunc("POST /api/v1/quotes", a.quote)
	mux.HandleFunc("POST /api/v1/payments", a.paid)
	return a.signedIn(web.Routes(mux))
}
