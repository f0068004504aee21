package paypage

import (
	"html/template"
	"net/http"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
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

func (v *visit) lotPoster() error { return v.poster(posterView{Address: v.Path()}) }

func (v *visit) lanePoster() error {
	gate, lane, err := v.laneInPath()
	if err != nil {
		return err
	}
	gates, err := v.Ledger.Gates(v.Ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(gates, gate) {
		return ledger.ErrNotFound
	}
	return v.poster(posterView{Address: v.Path("lane", gate.ID, lane), Gate: gate.ID, Lane: lane})
}

func (v *visit) poster(view posterView) (err error) {
	if v.Lot.PayURL == "" {
		return v.Tell(http.StatusConflict, v.Note(phone.Caution, "no_pay_url"))
	}
	view.Languages, view.Address = []config.Language{v.Lot.Language, words.Other(v.Lot.Language)}, v.Lot.PayURL+view.Address
	if view.Code, err = web.QR(view.Address); err != nil {
		return err
	}
	return phone.Render(v.Visit, http.StatusOK, "poster", view)
}
