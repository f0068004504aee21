package baypage

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/web"
)

// These types list what the public is told, so that nothing added for operators reaches it.

type slotJSON struct {
	ID       uuid.UUID `json:"id"`
	ZoneName string    `json:"zone_name"`
	bays.Terms
	Currency money.Currency `json:"currency"`
	State    bays.SlotState `json:"state"`
	ClosesAt time.Time      `json:"closes_at"`
	MaxBays  int            `json:"max_per_booking"`
	Free     int            `json:"free"`
	Revision int64          `json:"revision"`
	Layout   bays.Layout    `json:"layout,omitzero"`
}

func slotAsJSON(m *bays.Map) slotJSON {
	s := m.Slot
	return slotJSON{
		ID: s.ID, ZoneName: s.ZoneName, Terms: s.Terms, Currency: s.Currency, State: m.State, ClosesAt: s.ClosesAt(m.Limits),
		MaxBays: m.Limits.Bays, Free: m.Free, Revision: m.Revision,
	}
}

type bookingJSON struct {
	Path  string        `json:"path"`
	Slot  uuid.UUID     `json:"slot"`
	State bays.State    `json:"state"`
	Bays  []bays.Booked `json:"bays"`
	// Left is how long the hold has to run. It is no instant, since a phone's clock may be wrong.
	Left      int64          `json:"left_ms"`
	Order     string         `json:"order,omitempty"`
	Amount    money.Amount   `json:"amount"`
	Currency  money.Currency `json:"currency"`
	Paid      money.Amount   `json:"paid"`
	Refunding money.Amount   `json:"refunding"`
	Refunded  money.Amount   `json:"refunded"`
}

func (v *visit) bookingAsJSON(b bays.Booking) bookingJSON {
	answer := bookingJSON{
		Path: v.bookingPath(b.ID), Slot: b.Slot, State: b.State, Bays: b.Bays, Order: b.Order, Amount: b.Amount, Currency: b.Currency,
		Paid: b.Paid, Refunding: b.Refunding, Refunded: b.Refunded,
	}
	if b.State == bays.Held {
		answer.Left = max(b.HeldUntil.Sub(v.Clock()).Milliseconds(), 0)
	}
	return answer
}

// refusalJSON is an RFC 9457 problem.
type refusalJSON struct {
	Title  string      `json:"title"`
	Status int         `json:"status"`
	Detail string      `json:"detail"`
	Reason bays.Reason `json:"reason"`
	Bays   []string    `json:"bays,omitempty"`
}

func (v *visit) holdByJSON(m *bays.Map) error {
	asked, ok := web.ReadJSON[struct {
		Picks []bays.Pick `json:"picks"`
	}](v.W, v.R)
	if !ok {
		return nil
	}
	b, err := v.take(m, uuid.Nil, asked.Picks)
	if err == nil {
		web.JSON(v.W, v.bookingAsJSON(b))
		return nil
	}
	problem := refusalJSON{Status: http.StatusConflict, Detail: err.Error(), Reason: bays.TooManyHolds}
	if refusal, refused := errors.AsType[*bays.Refusal](err); refused {
		if problem.Reason, problem.Bays = refusal.Reason, refusal.Bays; !refusal.Conflict() {
			problem.Status = http.StatusUnprocessableEntity
		}
	} else if rest, resting := errors.AsType[*mustRest](err); resting {
		v.W.Header().Set("Retry-After", strconv.Itoa(int(rest.until.Sub(v.Now).Seconds())+1))
	} else {
		return err
	}
	problem.Title = http.StatusText(problem.Status)
	v.W.Header().Set("Content-Type", "application/problem+json")
	v.W.WriteHeader(problem.Status)
	_ = json.NewEncoder(v.W).Encode(problem) // It fails only if the client has gone.
	return nil
}
