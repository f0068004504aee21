package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// LocalOnly guards a page that has no sign-in. It serves only what is Local, and is otherwise as Protect.
func LocalOnly(next http.Handler) http.Handler {
	next = Protect(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case Local(r):
			next.ServeHTTP(w, r)
		case !isLoopback(r.RemoteAddr) || proxied(r):
			Problem(w, http.StatusForbidden, "this page is served only to the computer that it runs on")
		default:
			Problem(w, http.StatusForbidden, "open this page as localhost or 127.0.0.1")
		}
	})
}

// Local reports whether a request is from this computer itself and not
// through a proxy on it. It must come by a loopback name, which defeats DNS rebinding.
func Local(r *http.Request) bool {
	return isLoopback(r.RemoteAddr) && isLoopback(r.Host) && !proxied(r)
}

var proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}

// proxied also knows an nginx that was given no headers to add, since that speaks HTTP/1.0.
func proxied(r *http.Request) bool {
	return !r.ProtoAtLeast(1, 1) || slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header[name] != nil })
}

// Protect takes no action that another site's page asked for, and lets a page load and run only what is its own.
func Protect(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if crossOrigin.Check(r) != nil {
			Problem(w, http.StatusForbidden, "another site's page may not act here")
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.Unmap().IsLoopback()
}
