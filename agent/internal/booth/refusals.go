package booth

import (
	"errors"
	"net/http"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

// refusal is a fault in a request, as a message of the catalogue.
type refusal struct {
	status  int
	message words.Message
	values  []string
}

// invalid is a fault in what was typed.
func invalid(m words.Message, values ...string) error {
	return refusal{http.StatusUnprocessableEntity, m, values}
}

func (r refusal) In(l config.Language) string { return catalogue.Say(l, r.message, r.values...) }
func (r refusal) Error() string               { return r.In(config.English) }

// translated is an error that can be given in any language.
type translated interface {
	error
	In(config.Language) string
}

// refuse answers in the language that the request asks for, and in English if it asks for none.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	known, is := errors.AsType[translated](err)
	if !is {
		known = refusal{message: "failed", values: []string{"Cause", err.Error()}}
	}
	web.Problem(w, statusOf(err), known.In(languageOf(r, config.English)))
}

func statusOf(err error) int {
	switch own, is := errors.AsType[refusal](err); {
	case is:
		return own.status
	case errors.Is(err, control.ErrNoLane), errors.Is(err, control.ErrNoStay), errors.Is(err, control.ErrNoOffer):
		return http.StatusNotFound
	case errors.Is(err, control.ErrNoReason), errors.Is(err, control.ErrInvalid), errors.Is(err, control.ErrWrongCode):
		return http.StatusUnprocessableEntity
	case errors.Is(err, control.ErrTooSoon):
		return http.StatusTooManyRequests
	case errors.Is(err, control.ErrStale), errors.Is(err, control.ErrNotDue), errors.Is(err, control.ErrRefused):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}
