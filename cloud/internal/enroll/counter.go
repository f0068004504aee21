package enroll

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/httprate"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/enrollment"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/web"
)

// Requests a minute. A whole fleet may come from one address, but only strangers and new gates are counted by that.
const strangersLimit, gateLimit = 600, 60

// Serve answers gates until ctx ends. It has a listener of its own, since a gate with a wrong clock could not verify a public certificate.
func (o *Office) Serve(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.Handle("POST "+enrollment.EnrollPath, httprate.LimitBy(strangersLimit, time.Minute, addressOf)(http.HandlerFunc(o.enroll)))
	renewals := httprate.NewRateLimiter(gateLimit, time.Minute)
	mux.HandleFunc("POST "+enrollment.RenewPath, func(w http.ResponseWriter, r *http.Request) { o.renew(w, r, renewals) })
	return web.Serve(ctx, tls.NewListener(listener, &tls.Config{
		MinVersion: tls.VersionTLS13,
		// The handshake proves the key. The certificate is verified later, since it may have expired.
		ClientAuth:     tls.RequestClientCert,
		GetCertificate: o.own.Serve,
	}), web.Routes(mux))
}

func addressOf(r *http.Request) (string, error) {
	host, _, err := net.SplitHostPort(r.RemoteAddr)
	return host, err
}

func (o *Office) enroll(w http.ResponseWriter, r *http.Request) {
	application, ok := web.ReadJSON[enrollment.Application](w, r)
	if !ok {
		return
	}
	key, err := pki.ParseRequest(application.Request)
	if err != nil {
		web.Problem(w, http.StatusBadRequest, "request: "+err.Error())
		return
	}
	gate, issued, err := o.Ledger.Enroll(r.Context(), o.Authority, application.Secret, key, o.ValidFor)
	if gate.ID != "" {
		o.audit(r, gate, key, err)
	}
	if err == nil {
		err = o.Review(r.Context())
	}
	o.answer(w, r, issued, err)
}

func (o *Office) audit(r *http.Request, gate ledger.Gate, key pki.PublicKey, outcome error) {
	entry := ledger.AuditEntry{Actor: "gate " + gate.ID, Action: "enroll-gate", Lot: gate.Lot, Subject: "key " + string(key.Fingerprint)}
	entry.Address, _ = addressOf(r) // A TCP address always splits.
	if refused(outcome) {
		entry.Outcome = ledger.AuditRefused
	} else if outcome != nil {
		entry.Outcome = ledger.AuditFailed
	}
	if err := o.Ledger.Audit(context.WithoutCancel(r.Context()), entry); err != nil {
		o.Log.Error("cannot record an enrollment", "gate", gate.ID, "error", err)
	}
}

func (o *Office) renew(w http.ResponseWriter, r *http.Request, limit *httprate.RateLimiter) {
	shown := r.TLS.PeerCertificates
	holder, err := pki.Verify(shown, o.Authority.Certificate, x509.ExtKeyUsageClientAuth, time.Time{})
	if err != nil || holder.Role != pki.Gate {
		web.Problem(w, http.StatusForbidden, "only a gate with a certificate from this cloud can renew")
		return
	}
	// By key, so that a gate's stolen former computer cannot use up its turns.
	if limit.RespondOnLimit(w, r, string(pki.KeyOf(shown[0]))) {
		return
	}
	var issued *x509.Certificate
	key, err := pki.PublicKeyOf(shown[0])
	if err == nil {
		issued, err = o.Ledger.Renew(r.Context(), o.Authority, ledger.Gate{ID: holder.Name, Lot: holder.Lot}, key, o.ValidFor)
	}
	o.answer(w, r, issued, err)
}

func refused(err error) bool {
	return errors.Is(err, ledger.ErrNotFound) || errors.Is(err, ledger.ErrConflict)
}

func (o *Office) answer(w http.ResponseWriter, r *http.Request, issued *x509.Certificate, err error) {
	var papers enrollment.Papers
	if err == nil {
		papers, err = o.papers(r.Context(), issued)
	}
	switch {
	case refused(err):
		web.Problem(w, http.StatusForbidden, err.Error())
	case err != nil:
		o.Log.Error("cannot give a gate its certificate", "error", err)
		web.Problem(w, http.StatusServiceUnavailable, "the ledger cannot be used just now; it is safe to ask again")
	default:
		web.JSON(w, papers)
	}
}
