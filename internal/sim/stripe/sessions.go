package stripe

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/sim/till"
)

const orderKey = "boomgate_order"

type session struct {
	id, currency string
	amount       int64
	form         url.Values
	expires      time.Time
	payment      *till.Payment
}

func number(form url.Values, name string) int64 {
	n, _ := strconv.ParseInt(form.Get(name), 10, 64) // What is no number is 0, which every check refuses.
	return n
}

// metadata gathers the fields of a form that are named prefix[key].
func metadata(form url.Values, prefix string) map[string]string {
	found := map[string]string{}
	for name := range form {
		if key, is := strings.CutPrefix(name, prefix+"["); is {
			found[strings.TrimSuffix(key, "]")] = form.Get(name)
		}
	}
	return found
}

func expands(form url.Values, path string) bool {
	for _, value := range metadata(form, "expand") {
		if value == path || strings.HasPrefix(value, path+".") {
			return true
		}
	}
	return false
}

// tooFine reports whether an amount with three decimals does not end in 0.
func tooFine(amount int64, currency string) bool {
	return slices.Contains([]string{"bhd", "jod", "kwd", "omr", "tnd"}, currency) && amount%10 != 0
}

func (s *Stripe) createSession(r *http.Request) reply {
	const price = "line_items[0][price_data]"
	made := &session{
		id: fmt.Sprint("cs_test_", len(s.sessions)+1), currency: r.Form.Get(price + "[currency]"), form: r.Form,
		amount: number(r.Form, price+"[unit_amount]") * number(r.Form, "line_items[0][quantity]"), expires: time.Unix(number(r.Form, "expires_at"), 0),
	}
	for _, name := range []string{"mode", "success_url", price + "[currency]", price + "[product_data][name]"} {
		if r.Form.Get(name) == "" {
			return invalid("parameter_missing", "Missing: "+name)
		}
	}
	switch lasts := made.expires.Sub(s.Now()); {
	case lasts < 30*time.Minute || lasts > 24*time.Hour:
		return invalid("", "expires_at must be 30 minutes to 24 hours from now.")
	case made.amount < 50:
		return invalid("amount_too_small", "The total is below the minimum.")
	case made.amount > 99_999_999:
		return invalid("amount_too_large", "The total has over eight digits.")
	case tooFine(made.amount, made.currency):
		return invalid("", "An amount with three decimals must end in 0.")
	}
	s.sessions = append(s.sessions, made)
	return ok(s.sessionObject(made, nil))
}

func (s *Stripe) session(id string) *session {
	if i := slices.IndexFunc(s.sessions, func(c *session) bool { return c.id == id }); i >= 0 {
		return s.sessions[i]
	}
	return nil
}

func (s *Stripe) status(c *session) string {
	switch {
	case c.payment != nil:
		return "complete"
	case s.Now().Before(c.expires):
		return "open"
	}
	return "expired"
}

func (s *Stripe) sessionObject(c *session, query url.Values) till.Object {
	object := till.Object{
		"id": c.id, "object": "checkout.session", "status": s.status(c), "payment_status": "unpaid", "payment_intent": nil, "url": nil,
		"amount_total": c.amount, "currency": c.currency, "client_reference_id": c.form.Get("client_reference_id"), "metadata": metadata(c.form, "metadata"),
	}
	if s.status(c) == "open" {
		object["url"] = s.URL + "/c/pay/" + c.id
	}
	if c.payment != nil {
		object["payment_status"], object["payment_intent"] = "paid", c.payment.ID
		if expands(query, "payment_intent") {
			object["payment_intent"] = intentObject(*c.payment, expands(query, "payment_intent.latest_charge"))
		}
	}
	return object
}

func (s *Stripe) getSession(r *http.Request) reply {
	c := s.session(r.PathValue("id"))
	if c == nil {
		return missing(r.PathValue("id"))
	}
	return ok(s.sessionObject(c, r.Form))
}

func (s *Stripe) expireSession(r *http.Request) reply {
	c := s.session(r.PathValue("id"))
	switch {
	case c == nil:
		return missing(r.PathValue("id"))
	case s.status(c) != "open":
		return invalid("", "Only an open session can be expired.")
	}
	c.expires = time.Time{}
	return ok(s.sessionObject(c, nil))
}

func (s *Stripe) page(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.session(r.PathValue("id"))
	if c == nil {
		http.NotFound(w, r)
		return
	}
	page := till.Page{
		Title: c.form.Get("line_items[0][price_data][product_data][name]"), Open: s.status(c) == "open",
		ReturnURL: c.form.Get("success_url"), CancelURL: c.form.Get("cancel_url"),
	}
	// A charge has its payment intent's metadata, and not its session's.
	page.Serve(w, r, func() {
		c.payment = new(s.Take(metadata(c.form, "payment_intent_data[metadata]")[orderKey], c.amount, c.currency))
	})
}
