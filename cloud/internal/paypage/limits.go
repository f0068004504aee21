package paypage

import (
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/httprate"

	"github.com/boomgate/boomgate/config"
)

var errTooMany = errors.New("too many requests")

// limits counts what each client asks for. Many phones share a carrier's address, so only
// what could be used to trawl for cars is held to a low rate.
type limits struct {
	requests, searches *httprate.RateLimiter
	proxies            []netip.Prefix
	warnOfProxy        func()
}

func newLimits(settings config.PayPage, log *slog.Logger) (*limits, error) {
	perMinute := func(n int) *httprate.RateLimiter {
		return httprate.NewRateLimiter(n, time.Minute, httprate.WithResponseHeaders(httprate.ResponseHeaders{RetryAfter: "Retry-After"}))
	}
	l := &limits{
		requests: perMinute(settings.RequestsPerMinute), searches: perMinute(settings.SearchesPerMinute),
		warnOfProxy: sync.OnceFunc(func() {
			log.Warn("ignoring X-Forwarded-For from an address that is not in pay_page.trusted_proxies; behind a proxy, all phones then share one rate limit")
		}),
	}
	for _, network := range settings.TrustedProxies {
		prefix, err := network.Prefix()
		if err != nil {
			return nil, err
		}
		l.proxies = append(l.proxies, prefix)
	}
	return l, nil
}

// client names who is asking: the nearest hop that is no proxy of ours. What lies beyond it, anyone can write.
func (l *limits) client(r *http.Request) string {
	client := addressOf(r.RemoteAddr)
	forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if forwarded != "" && !l.trusts(client) {
		l.warnOfProxy()
	}
	for _, hop := range slices.Backward(strings.Split(forwarded, ",")) {
		beyond := addressOf(strings.TrimSpace(hop))
		if !l.trusts(client) || !beyond.IsValid() {
			break
		}
		client = beyond
	}
	return httprate.CanonicalizeIP(client.String())
}

func (l *limits) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(l.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// addressOf reads an address with or without a port.
func addressOf(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

func (v *visit) count(limiter *httprate.RateLimiter) error {
	if limiter.OnLimit(v.w, v.r, v.client) {
		return errTooMany
	}
	return nil
}
