package phone

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/httprate"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/web"
)

const formTimeout = 10 * time.Second

// Visit is one request, and what has been learnt of it so far.
type Visit struct {
	*Site
	W   http.ResponseWriter
	R   *http.Request
	Ctx context.Context
	Now time.Time
	// Client is an IPv4 address, or an IPv6 /64.
	Client string
	// Lot is nil, and Home empty, until the address has led to one. Home is the page to start again from.
	Lot  *policy.Policy
	Home string
	kit  *Kit
}

func (s *Site) newVisit(w http.ResponseWriter, r *http.Request, kit *Kit) *Visit {
	for name, value := range kit.headers {
		w.Header().Set(name, value)
	}
	return &Visit{Site: s, W: w, R: r, Ctx: r.Context(), Now: s.Clock(), Client: httprate.CanonicalizeIP(web.Client(r).String()), kit: kit}
}

// FindLot sets Lot to the one that the address names.
func (v *Visit) FindLot() (err error) {
	id := v.R.PathValue("lot")
	if config.CheckID(id) != nil {
		return ledger.ErrNotFound
	}
	v.Lot, err = v.Ledger.Lot(v.Ctx, id)
	return err
}

// Path returns the address of one of the lot's pages.
func (v *Visit) Path(parts ...string) string {
	return strings.Join(append([]string{"/pay", v.Lot.ID}, parts...), "/")
}

// WantsJSON reports whether a program is asking, and not a browser for a page.
func (v *Visit) WantsJSON() bool {
	const json = "application/json"
	return strings.HasPrefix(v.R.Header.Get("Accept"), json) || strings.HasPrefix(v.R.Header.Get("Content-Type"), json)
}

func (v *Visit) Redirect(to string) error {
	http.Redirect(v.W, v.R, to, http.StatusSeeOther)
	return nil
}

// Form returns what was posted, which is empty if it cannot be read or has more than limit bytes.
func (v *Visit) Form(limit int64) url.Values {
	_ = http.NewResponseController(v.W).SetReadDeadline(time.Now().Add(formTimeout)) // Not every writer has deadlines.
	v.R.Body = http.MaxBytesReader(v.W, v.R.Body, limit)
	_ = v.R.ParseForm() // The fields that could be read are kept.
	return v.R.PostForm
}

// Cookie names something that a phone remembers. Paying works without any of them.
type Cookie string

// Remember lasts until the browser closes.
func (v *Visit) Remember(name Cookie, value string) { v.RememberFor(name, value, 0) }

func (v *Visit) RememberFor(name Cookie, value string, life time.Duration) {
	// Lax, since the way back from the checkout starts at another site.
	http.SetCookie(v.W, &http.Cookie{
		Name: string(name), Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.Lot != nil && strings.HasPrefix(v.Lot.PayURL, "https:"),
	})
}

func (v *Visit) Recall(name Cookie) string {
	if c, err := v.R.Cookie(string(name)); err == nil {
		return c.Value
	}
	return ""
}
