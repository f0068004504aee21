package booth

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/lane"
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
	countBody struct {
		Cars *int `json:"cars"`
	}
)

func (b *Booth) addActions(mux *http.ServeMux) {
	mux.Handle("POST /api/v1/stays/{stay}/cash", withAmount(b.TakeCash))
	mux.Handle("POST /api/v1/stays/{stay}/review", withAmount(b.Review))
	mux.Handle("POST /api/v1/stays/{stay}/unmatch", onStay(func(ctx context.Context, id uuid.UUID, _ struct{}) (stay.Summary, error) { return b.Unmatch(ctx, id) }))
	mux.Handle("POST /api/v1/stays/{stay}/plate", onStay(b.correct))
	mux.HandleFunc("PUT /api/v1/stays/{stay}/validations/{offer}", b.putValidation)
	mux.Handle("POST /api/v1/lanes/{lane}/open", action(func(r *http.Request, body openBody) error {
		return b.Open(r.Context(), r.PathValue("lane"), lane.Open{Reason: body.Reason, Turn: body.Turn, Test: body.Test})
	}))
	mux.Handle("POST /api/v1/lanes/{lane}/identify", action(b.identify))
	mux.Handle("POST /api/v1/lanes/{lane}/acknowledge", action(func(r *http.Request, _ struct{}) error {
		return b.Command(r.Context(), r.PathValue("lane"), lane.Acknowledge{})
	}))
	mux.Handle("POST /api/v1/count", action(func(r *http.Request, body countBody) error {
		if body.Cars == nil {
			return invalid{errors.New("cars: give the number of cars in the lot")}
		}
		return b.Count(r.Context(), *body.Cars)
	}))
}

func (b *Booth) correct(ctx context.Context, id uuid.UUID, body plateBody) (stay.Summary, error) {
	right, err := plate.Parse(body.Plate)
	if err != nil {
		return stay.Summary{}, invalid{err}
	}
	return b.Correct(ctx, id, right)
}

func (b *Booth) identify(r *http.Request, body identifyBody) error {
	named, err := plate.Parse(body.Plate)
	if err != nil {
		return invalid{err}
	}
	// A driver gives only the digits of a stay code.
	if code := plate.CodeOf(string(named)); b.Journal.Latest(named) == nil && code != "" && b.Journal.Latest(code) != nil {
		named = code
	}
	return b.Command(r.Context(), r.PathValue("lane"), lane.Identify{Plate: named, Turn: body.Turn})
}

// action answers with no content once it is done.
func action[Body any](do func(*http.Request, Body) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, ok := web.ReadJSON[Body](w, r)
		if !ok {
			return
		}
		if err := do(r, body); err != nil {
			refuse(w, err)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

// onStay answers with the stay as it then is.
func onStay[Body any](do func(context.Context, uuid.UUID, Body) (stay.Summary, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := uuid.Parse(r.PathValue("stay"))
		if err != nil {
			refuse(w, control.ErrNoStay)
			return
		}
		body, ok := web.ReadJSON[Body](w, r)
		if !ok {
			return
		}
		summary, err := do(r.Context(), id, body)
		if err != nil {
			refuse(w, err)
			return
		}
		web.JSON(w, summary)
	}
}

// withAmount does not take a missing amount for 0, which would waive a fee.
func withAmount(do func(context.Context, uuid.UUID, money.Amount) (stay.Summary, error)) http.HandlerFunc {
	return onStay(func(ctx context.Context, id uuid.UUID, body amountBody) (stay.Summary, error) {
		if body.Amount == nil {
			return stay.Summary{}, invalid{errors.New("amount: give one, in minor units")}
		}
		return do(ctx, id, *body.Amount)
	})
}

// invalid is a fault in what was typed.
type invalid struct{ error }

func (invalid) Unwrap() error { return control.ErrInvalid }

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, control.ErrNoLane), errors.Is(err, control.ErrNoStay), errors.Is(err, control.ErrNoOffer):
		status = http.StatusNotFound
	case errors.Is(err, control.ErrNoReason), errors.Is(err, control.ErrInvalid):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, control.ErrStale), errors.Is(err, control.ErrNotDue), errors.Is(err, control.ErrRefused):
		status = http.StatusConflict
	}
	web.Problem(w, status, err.Error())
}
