package booth

import (
	"errors"
	"net/http"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

type (
	floatBody struct {
		Float *money.Amount `json:"float"`
	}
	countedBody struct {
		Counted *money.Amount `json:"counted"`
	}
	shiftList struct {
		Open *duty.Heading `json:"open"`
		shift.Past
	}
)

func (b *Booth) addShifts(mux *http.ServeMux) {
	mux.HandleFunc("GET /shift", b.withCalls(func(w http.ResponseWriter, r *http.Request) { b.showShift(w, r, nil) }))
	mux.HandleFunc("POST /shift", b.submitShift)
	mux.HandleFunc("GET /shift/{shift}", b.withCalls(b.showReport))
	mux.Handle("GET /api/v1/shifts", shiftAnswer(b, b.listShifts))
	mux.Handle("GET /api/v1/shifts/{shift}", shiftAnswer(b, b.shiftReport))
	mux.Handle("POST /api/v1/shifts", shiftAction(b, func(r *http.Request, body floatBody) (duty.Heading, error) {
		if body.Float == nil {
			return duty.Heading{}, shift.ErrAmount
		}
		return b.Shifts.Open(r.Context(), *body.Float)
	}))
	mux.Handle("POST /api/v1/shifts/{shift}/close", shiftAction(b, func(r *http.Request, body countedBody) (duty.Report, error) {
		id, err := shiftID(r.PathValue("shift"))
		if err != nil {
			return duty.Report{}, err
		}
		// A missing count is not taken for 0, since it could never be mended.
		if body.Counted == nil {
			return duty.Report{}, shift.ErrAmount
		}
		return b.Shifts.Close(r.Context(), id, *body.Counted)
	}))
}

func shiftID(text string) (uuid.UUID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return id, shift.ErrUnknown
	}
	return id, nil
}

func (b *Booth) listShifts(r *http.Request) (list shiftList, err error) {
	var from *uuid.UUID
	if text := r.URL.Query().Get("from"); text != "" {
		from = new(uuid.UUID)
		if *from, err = shiftID(text); err != nil {
			return list, err
		}
	}
	if list.Open, err = b.Shifts.Current(); err == nil {
		list.Past, err = b.Shifts.Past(r.Context(), from)
	}
	return list, err
}

func (b *Booth) shiftReport(r *http.Request) (duty.Report, error) {
	id, err := shiftID(r.PathValue("shift"))
	if err != nil {
		return duty.Report{}, err
	}
	return b.Shifts.Report(r.Context(), id)
}

func shiftAnswer[Answer any](b *Booth, get func(*http.Request) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer, err := get(r)
		if err != nil {
			status, text := b.frame(r).shiftRefusal(err)
			web.Problem(w, status, text)
			return
		}
		web.JSON(w, answer)
	}
}

func shiftAction[Body, Answer any](b *Booth, do func(*http.Request, Body) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, ok := web.ReadJSON[Body](w, r); ok {
			shiftAnswer(b, func(r *http.Request) (Answer, error) { return do(r, body) })(w, r)
		}
	}
}

func (f frame) shiftRefusal(err error) (status int, text string) {
	refusal, ok := errors.AsType[shift.Refusal](err)
	if !ok {
		return http.StatusInternalServerError, f.say("shift_failed", "Cause", err.Error())
	}
	switch refusal {
	case shift.ErrUnknown:
		status = http.StatusNotFound
	case shift.ErrNotYours:
		status = http.StatusForbidden
	case shift.ErrAmount, errTyped, errDiffer:
		status = http.StatusUnprocessableEntity
	default:
		status = http.StatusConflict
	}
	return status, f.say(words.Message("shift_refused_" + string(refusal)))
}
