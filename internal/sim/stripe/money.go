package stripe

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/sim/till"
)

func orderMetadata(p till.Payment) map[string]string {
	if p.Order == "" {
		return map[string]string{}
	}
	return map[string]string{orderKey: p.Order}
}

func chargeObject(p till.Payment) till.Object {
	return till.Object{
		"id": "ch_" + p.ID, "object": "charge", "status": "succeeded", "payment_intent": p.ID,
		"amount": p.Amount, "currency": strings.ToLower(p.Currency), "created": p.At.Unix(), "metadata": orderMetadata(p),
	}
}

func intentObject(p till.Payment, withCharge bool) till.Object {
	object := till.Object{"id": p.ID, "object": "payment_intent", "latest_charge": "ch_" + p.ID, "metadata": orderMetadata(p)}
	if withCharge {
		object["latest_charge"] = chargeObject(p)
	}
	return object
}

func (s *Stripe) refundObject(r till.Refund) till.Object {
	object := till.Object{
		"id": r.ID, "object": "refund", "status": r.State, "payment_intent": r.Payment.ID,
		"amount": r.Amount, "currency": strings.ToLower(r.Payment.Currency), "created": r.At.Unix(), "metadata": s.refundMetadata[r.ID],
	}
	if r.State == till.Failed {
		object["failure_reason"] = "expired_or_canceled_card"
	}
	return object
}

func (s *Stripe) createRefund(r *http.Request) reply {
	intent, amount := r.Form.Get("payment_intent"), number(r.Form, "amount")
	if slices.ContainsFunc(s.Payments(), func(p till.Payment) bool { return p.ID == intent && tooFine(amount, p.Currency) }) {
		return invalid("", "An amount with three decimals must end in 0.")
	}
	refund, err := s.GiveBack(r.Header.Get("Idempotency-Key"), intent, amount)
	switch {
	case errors.Is(err, till.ErrNoPayment):
		return missing(intent)
	case err != nil:
		return invalid("", err.Error())
	}
	s.refundMetadata[refund.ID] = metadata(r.Form, "metadata")
	return ok(s.refundObject(refund))
}

func (s *Stripe) getRefund(r *http.Request) reply {
	for _, refund := range s.Refunds() {
		if refund.ID == r.PathValue("id") {
			return ok(s.refundObject(refund))
		}
	}
	return missing(r.PathValue("id"))
}

func (s *Stripe) listCharges(r *http.Request) reply {
	var all []till.Object
	for _, p := range s.Payments() {
		if createdIn(r.Form, p.At) {
			all = append(all, chargeObject(p))
		}
	}
	return list(all, r.Form)
}

func (s *Stripe) listRefunds(r *http.Request) reply {
	var all []till.Object
	for _, refund := range s.Refunds() {
		if !createdIn(r.Form, refund.At) || r.Form.Has("payment_intent") && r.Form.Get("payment_intent") != refund.Payment.ID {
			continue
		}
		object := s.refundObject(refund)
		if all = append(all, object); expands(r.Form, "data.payment_intent") {
			object["payment_intent"] = intentObject(refund.Payment, false)
		}
	}
	return list(all, r.Form)
}

func createdIn(query url.Values, at time.Time) bool {
	return at.Unix() >= number(query, "created[gte]") && (!query.Has("created[lte]") || at.Unix() <= number(query, "created[lte]"))
}

// list gives a page, from the newest.
func list(all []till.Object, query url.Values) reply {
	limit := int(number(query, "limit"))
	if limit < 1 || limit > 100 {
		return invalid("", "limit must be 1 to 100.")
	}
	slices.Reverse(all)
	all = all[1+slices.IndexFunc(all, func(o till.Object) bool { return o["id"] == query.Get("starting_after") }):]
	return ok(till.Object{"object": "list", "data": append([]till.Object{}, all[:min(limit, len(all))]...), "has_more": len(all) > limit})
}
