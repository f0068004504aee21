package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/boomgate/boomgate/config"
)

type httpsKey struct{}

// Behind believes what these reverse proxies say of a request's client, and nobody else.
// The handler gets the client as RemoteAddr, and none of the headers.
func Behind(proxies []config.Network, log *slog.Logger, next http.Handler) http.Handler {
	trusts := func(address netip.Addr) bool {
		return slices.ContainsFunc(proxies, func(proxy config.Network) bool { return proxy.Contains(address) })
	}
	warn := sync.OnceFunc(func() {
		log.Warn("ignoring X-Forwarded-For from an address that is not in trusted_proxies; behind a proxy, all clients then share one rate limit")
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, https := Client(r), HTTPS(r)
		forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if trusts(client) {
			scheme, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
			https = https || strings.EqualFold(scheme, "https")
		} else if forwarded != "" {
			warn()
		}
		// The client is the nearest hop that is no proxy of ours. What lies beyond it, anyone can write.
		for _, hop := range slices.Backward(strings.Split(forwarded, ",")) {
			beyond := addressOf(strings.TrimSpace(hop))
			if !trusts(client) || !beyond.IsValid() {
				break
			}
			client = beyond
		}
		r = r.WithContext(context.WithValue(r.Context(), httpsKey{}, https))
		r.RemoteAddr = netip.AddrPortFrom(client, 0).String()
		r.Header.Del("X-Forwarded-For")
		r.Header.Del("X-Forwarded-Proto")
		next.ServeHTTP(w, r)
	})
}

// Client returns the address of whoever is asking.
func Client(r *http.Request) netip.Addr { return addressOf(r.RemoteAddr) }

// HTTPS reports whether the client spoke HTTPS, to this server or to a trusted proxy.
func HTTPS(r *http.Request) bool {
	proxied, _ := r.Context().Value(httpsKey{}).(bool)
	return proxied || r.TLS != nil
}

// addressOf reads an address with or without a port.
func addressOf(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
