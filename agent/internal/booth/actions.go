package booth

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/web"
)

type (
	amountBody struct {
		Amount *money.Amount `json:"amount"`
	}
	plateBody struct {
		Plate string `json:"plate"`
	}
	openBody struct {
		Reason string  `json:"reason"`
		Turn   *uint64 `json:"turn"`
		Test   bool    `json:"test"`
	}
	identifyBody struct {
		Plate string  `json:"plate"`
		Turn  *uint64 `json:"turn"`
	}
	entryBody struct {
		EnteredAt string  `json:"entered_at"`
		Turn      *uint64 `json:"turn"`
	}
	countBody struct {
		Cars *int `json:"cars"`
	}
	waiveBody struct {
		Amount money.Amount  `json:"amount"`
		Due    *money.Amount `json:"due"`
		Reason string        `json:"reason"`
	}
	extendBody struct {
		LeaveBy string `json:"leave_by"`
		Reason  string `json:"reason"`
	}
	holdBody struct {
		Until  string `json:"until"`
		Reason string `json:"reason"`
	}
)

func (b *Booth) addActions(mux *http.ServeMux) {
	mux.Handle("POST /api/v1/stays/{stay}/cash", withAmount(b.TakeCash))
	mux.Handle("POST /api/v1/stays/{stay}/review", withAmount(b.Review))
	mux.Handle("POST /api/v1/stays/{stay}/unmatch", onStay(func(ctx context.Context, id uuid.UUID, _ struct{}) (stay.Summary, error) {
		return b.Unmatch(ctx, id)
	}))
	mux.Handle("POST /api/v1/stays/{stay}/plate", onStay(b.correct))
	mux.HandleFunc("PUT /api/v1/stays/{stay}/validations/{offer}", b.putValidation)
	mux.Handle("POST /api/v1/lanes/{lane}/open", action(b.open))
	mux.Handle("POST /api/v1/lanes/{lane}/identify", action(b.identify))
	mux.Handle("POST /api/v1/lanes/{lane}/pay-code", action(b.takeCode))
	mux.Handle("POST /api/v1/lanes/{lane}/entry", action(b.backdate))
	mux.Handle("POST /api/v1/lanes/{lane}/acknowledge", action(func(r *http.Request, _ struct{}) error {
		return b.Command(r.Context(), r.PathValue("lane"), lane.Acknowledge{By: by(r)})
	}))
	mux.Handle("POST /api/v1/alarms/rebuilt/acknowledge", action(func(r *http.Request, _ struct{}) error {
		return b.AcknowledgeRebuild(r.Context())
	}))
	mux.Handle("POST /api/v1/count", action(func(r *http.Request, body countBody) error {
		if body.Cars == nil {
			return invalid("no_cars")
		}
		return b.Count(r.Context(), *body.Cars)
	}))

	mux.Handle("POST /api/v1/stays/{stay}/waive", b.supervised(onStay(b.waive)))
	mux.Handle("POST /api/v1/stays/{stay}/extend", b.supervised(onStay(b.extend)))
	mux.Handle("PUT /api/v1/lanes/{lane}/hold", b.supervised(action(b.hold)))
	mux.Handle("DELETE /api/v1/lanes/{lane}/hold", b.supervised(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		done(w, r, b.Hold(r.Context(), r.PathValue("lane"), lane.Hold{By: by(r)}))
	})))
}

func by(r *http.Request) string { return staff.Of(r.Context()).Name }

// now is in the lot's zone.
func (b *Booth) now() time.Time { return b.Clock.Now().Wall.In(b.Policy().Zone) }

func (b *Booth) open(r *http.Request, body openBody) error {
	return b.Open(r.Context(), r.PathValue("lane"), lane.Open{Reason: body.Reason, Turn: body.Turn, Test: body.Test, By: by(r)})
}

func (b *Booth) correct(ctx context.Context, id uuid.UUID, body plateBody) (stay.Summary, error) {
	right, err := plate.Parse(body.Plate)
	if err != nil {
		return stay.Summary{}, invalid("bad_plate", "Cause", err.Error())
	}
	return b.Correct(ctx, id, right)
}

func (b *Booth) identify(r *http.Request, body identifyBody) error {
	named, err := plate.Parse(body.Plate)
	if err != nil {
		return invalid("bad_plate", "Cause", err.Error())
	}
	// A driver gives only the digits of a stay code.
	if code := plate.CodeOf(string(named)); b.Journal.Latest(named) == nil && code != "" && b.Journal.Latest(code) != nil {
		named = code
	}
	return b.Command(r.Context(), r.PathValue("lane"), lane.Identify{Plate: named, Turn: body.Turn, By: by(r)})
}

func (b *Booth) backdate(r *http.Request, body entryBody) error {
	entered, err := readTime(body.EnteredAt, b.now(), past)
	if err != nil {
		return err
	}
	return b.Backdate(r.Context(), r.PathValue("lane"), lane.Backdate{Entered: entered, Turn: body.Turn, By: by(r)})
}

func (b *Booth) waive(ctx context.Context, id uuid.UUID, body waiveBody) (stay.Summary, error) {
	if body.Due == nil {
		return stay.Summary{}, invalid("no_amount", "Field", "due")
	}
	return b.Waive(ctx, id, control.Waiver{Amount: body.Amount, Due: *body.Due, Reason: body.Reason})
}

func (b *Booth) extend(ctx context.Context, id uuid.UUID, body extendBody) (stay.Summary, error) {
	leaveBy, err := readTime(body.LeaveBy, b.now(), future)
	if err != nil {
		return stay.Summary{}, err
	}
	return b.Extend(ctx, id, leaveBy, body.Reason)
}

func (b *Booth) hold(r *http.Request, body holdBody) error {
	until, err := readTime(body.Until, b.now(), future)
	if err != nil {
		return err
	}
	// The zero time would end a hold.
	if until.IsZero() {
		return invalid("bad_time")
	}
	return b.Hold(r.Context(), r.PathValue("lane"), lane.Hold{Until: until, Reason: body.Reason, By: by(r)})
}

// action answers with no content once it is done.
func action[Body any](do func(*http.Request, Body) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, ok := web.ReadJSON[Body](w, r); ok {
			done(w, r, do(r, body))
		}
	}
}

func done(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		refuse(w, r, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// onStay answers with the stay as it then is.
func onStay[Body any](do func(context.Context, uuid.UUID, Body) (stay.Summary, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := uuid.Parse(r.PathValue("stay"))
		if err != nil {
			refuse(w, r, control.ErrNoStay)
			return
		}
		body, ok := web.ReadJSON[Body](w, r)
		if !ok {
			return
		}
		summary, err := do(r.Context(), id, body)
		if err != nil {
			refuse(w, r, err)
			return
		}
		web.JSON(w, summary)
	}
}

// withAmount does not take a missing amount for 0, which would waive a fee.
func withAmount(do func(context.Context, uuid.UUID, money.Amount) (stay.Summary, error)) http.HandlerFunc {
	return onStay(func(ctx context.Context, id uuid.UUID, body amountBody) (stay.Summary, error) {
		if body.Amount == nil {
			return stay.Summary{}, invalid("no_amount", "Field", "amount")
		}
		return do(ctx, id, *body.Amount)
	})
}
