package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// LocalOnly guards a page that has no sign-in. It serves only a browser on this
// computer that came by a loopback name, which defeats DNS rebinding, and takes
// no action that another site's page asked for.
func LocalOnly(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !isLoopback(r.RemoteAddr):
			Problem(w, http.StatusForbidden, "this page is served only to the computer that it runs on")
		case !isLoopback(r.Host):
			Problem(w, http.StatusForbidden, "open this page as localhost or 127.0.0.1")
		case crossOrigin.Check(r) != nil:
			Problem(w, http.StatusForbidden, "another site's page may not act here")
		default:
			w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.Unmap().IsLoopback()
}
