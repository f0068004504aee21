package paypage

import (
	"errors"
	"time"

	"github.com/go-chi/httprate"

	"github.com/boomgate/boomgate/config"
)

var errTooMany = errors.New("too many requests")

// limits counts what each client asks for. Many phones share a carrier's address, so only
// what could be used to trawl for cars is held to a low rate.
type limits struct {
	requests, searches *httprate.RateLimiter
}

func newLimits(settings config.PayPage) *limits {
	perMinute := func(n int) *httprate.RateLimiter {
		return httprate.NewRateLimiter(n, time.Minute, httprate.WithResponseHeaders(httprate.ResponseHeaders{RetryAfter: "Retry-After"}))
	}
	return &limits{requests: perMinute(settings.RequestsPerMinute), searches: perMinute(settings.SearchesPerMinute)}
}

func (v *visit) count(limiter *httprate.RateLimiter) error {
	if limiter.OnLimit(v.w, v.r, v.client) {
		return errTooMany
	}
	return nil
}
