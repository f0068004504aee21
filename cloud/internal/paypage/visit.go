package paypage

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/go-chi/httprate"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	// maxForm is far more than the one field that any form here posts.
	maxForm     = 4 << 10
	formTimeout = 10 * time.Second
)

// visit is one request, and what has been learnt of it so far.
type visit struct {
	*pages
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context
	now    time.Time
	client string
	// lot is nil, and home empty, until the address has led to one. Home is the page to start again from.
	lot  *policy.Policy
	home string
	// typed is the seal of the last plate that this phone typed.
	typed string
}

func (p *pages) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	v := &visit{pages: p, w: w, r: r, ctx: r.Context(), now: p.Now(), client: httprate.CanonicalizeIP(web.Client(r).String())}
	v.typed = v.recall(plateCookie)
	return v
}

// path returns the address of one of the lot's pages.
func (v *visit) path(parts ...string) string {
	return strings.Join(append([]string{"/pay", v.lot.ID}, parts...), "/")
}

func (v *visit) stayPath(id uuid.UUID) string { return v.path("stay", id.String()) }

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// posted returns a form's field, which is empty if the form cannot be read.
func (v *visit) posted(field string) string {
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(formTimeout)) // Not every writer has deadlines.
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm)
	return v.r.PostFormValue(field)
}

// stay finds one of this lot's stays, or the one that it has turned out to be part of.
func (v *visit) stay(text string) (ledger.Stay, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return ledger.Stay{}, ledger.ErrNotFound
	}
	s, err := v.Ledger.Stay(v.ctx, id)
	if err == nil && s.JoinedTo != uuid.Nil {
		s, err = v.Ledger.Stay(v.ctx, s.JoinedTo)
	}
	if err == nil && s.Lot != v.lot.ID {
		return ledger.Stay{}, ledger.ErrNotFound
	}
	return s, err
}

// cookie names something that a phone remembers until its browser closes. Paying works without any of them.
type cookie string

const (
	languageCookie cookie = "boomgate_language"
	plateCookie    cookie = "boomgate_plate"
	orderCookie    cookie = "boomgate_order"
)

func (v *visit) remember(name cookie, value string) {
	// Lax, since the way back from the checkout starts at another site.
	http.SetCookie(v.w, &http.Cookie{
		Name: string(name), Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.lot != nil && strings.HasPrefix(v.lot.PayURL, "https:"),
	})
}

func (v *visit) recall(name cookie) string {
	if c, err := v.r.Cookie(string(name)); err == nil {
		return c.Value
	}
	return ""
}
