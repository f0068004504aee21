package station

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	maxFound = 10
	// shortestPart keeps a passer-by from listing the cars inside.
	shortestPart = 3
	// debtsWithin is how many of a plate's latest stays are looked at for debts.
	debtsWithin = 100
)

func (a API) find(w http.ResponseWriter, r *http.Request) {
	wanted, err := plate.Parse(r.URL.Query().Get("plate"))
	if err != nil {
		web.Problem(w, http.StatusUnprocessableEntity, "plate: "+err.Error())
		return
	}
	now := a.Clock.Now().Wall
	found, err := a.payable(wanted)
	switch {
	case errors.Is(err, errTooShort):
		web.Problem(w, http.StatusUnprocessableEntity, "plate: "+err.Error())
	case err != nil:
		web.Problem(w, http.StatusInternalServerError, err.Error())
	default:
		web.JSON(w, stay.ListOf(found, maxFound, now))
	}
}

var errTooShort = fmt.Errorf("give a whole plate, or at least %d characters of one", shortestPart)

// payable returns the plate's open stay and its debts or, if it is not inside, its debts and the cars that the text may mean.
func (a API) payable(text plate.Plate) (found []stay.Stay, err error) {
	debts, err := a.debts(text)
	if err != nil {
		return nil, err
	}
	// A driver gives only the digits of a stay code.
	if found = a.inside(text, plate.CodeOf(string(text))); len(found) > 0 {
		return append(found, debts...), nil
	}
	if utf8.RuneCountInString(string(text)) >= shortestPart {
		found = a.inside(a.Journal.Store.PlatesInside(text, maxFound+1)...)
	} else if len(debts) == 0 {
		return nil, errTooShort
	}
	return append(debts, found...), nil
}

// inside returns the stays that an exit would find for these plates.
func (a API) inside(plates ...plate.Plate) (stays []stay.Stay) {
	for _, p := range plates {
		if s := a.Journal.Latest(p); p != "" && s != nil && s.State() == stay.Inside {
			stays = append(stays, *s)
		}
	}
	return stays
}

func (a API) debts(p plate.Plate) ([]stay.Stay, error) {
	// A search for a plate with no stay would go through every other.
	if a.Journal.Latest(p) == nil {
		return nil, nil
	}
	now := a.Clock.Now().Wall
	stays, err := a.Journal.Search(p, debtsWithin)
	return slices.DeleteFunc(stays, func(s stay.Stay) bool { return s.Plate != p || s.Exit == nil || s.Due(now) == 0 }), err
}
