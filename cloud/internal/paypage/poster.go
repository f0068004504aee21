package paypage

import (
	"html/template"
	"net/http"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

type posterView struct {
	// Languages has the lot's first.
	Languages []config.Language
	Address   string
	Code      template.HTML
	// Gate and Lane are empty on the lot's poster.
	Gate, Lane string
}

func (v *visit) lotPoster() error { return v.poster(posterView{Address: v.path()}) }

func (v *visit) lanePoster() error {
	gate, lane, err := v.laneInPath()
	if err != nil {
		return err
	}
	gates, err := v.Ledger.Gates(v.ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(gates, gate) {
		return ledger.ErrNotFound
	}
	return v.poster(posterView{Address: v.path("lane", gate.ID, lane), Gate: gate.ID, Lane: lane})
}

func (v *visit) poster(view posterView) (err error) {
	if v.lot.PayURL == "" {
		return v.tell(http.StatusConflict, v.note(caution, "no_pay_url"))
	}
	view.Languages, view.Address = []config.Language{v.lot.Language, words.Other(v.lot.Language)}, v.lot.PayURL+view.Address
	if view.Code, err = web.QR(view.Address); err != nil {
		return err
	}
	return render(v, http.StatusOK, "poster", view)
}
