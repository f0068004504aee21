package phone

import (
	"errors"
	"time"

	"github.com/go-chi/httprate"
)

var errTooMany = errors.New("too many requests")

// Limit counts what each client asks for.
type Limit struct{ limiter *httprate.RateLimiter }

func PerMinute(most int) Limit {
	return Limit{httprate.NewRateLimiter(most, time.Minute, httprate.WithResponseHeaders(httprate.ResponseHeaders{RetryAfter: "Retry-After"}))}
}

// Count fails once the visit's client is over the limit.
func (v *Visit) Count(l Limit) error {
	if l.limiter.OnLimit(v.W, v.R, v.Client) {
		return errTooMany
	}
	return nil
}
