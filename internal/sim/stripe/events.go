package stripe

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/sim/till"
)

// Sign returns the Stripe-Signature header of an event.
func Sign(body []byte, secret string, at time.Time) string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))
}

// Notices returns the events of all that has changed since the last call. Those that the caller does not pass on are lost.
func (s *Stripe) Notices() (events [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tell := func(kind string, about till.Object) {
		news := fmt.Sprint(about["id"], " ", about["status"])
		if s.told[news] {
			return
		}
		s.told[news] = true
		// Its version is of an older release train than the SDK's, as an account's may be.
		event, _ := json.Marshal(till.Object{ // It holds only text and numbers.
			"id": fmt.Sprint("evt_", len(s.told)), "object": "event", "api_version": "2024-06-20", "type": kind,
			"created": s.Now().Unix(), "livemode": false, "data": till.Object{"object": about},
		})
		events = append(events, event)
	}
	for _, c := range s.sessions {
		switch s.status(c) {
		case "complete":
			tell("checkout.session.completed", s.sessionObject(c, nil))
		case "expired":
			tell("checkout.session.expired", s.sessionObject(c, nil))
		}
	}
	for _, refund := range s.Refunds() {
		tell("refund.updated", s.refundObject(refund))
	}
	return events
}
