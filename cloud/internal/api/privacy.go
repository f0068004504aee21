package api

import (
	"context"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/sync/wire"
)

// askAboutPicturesWithin bounds an export's wait for slow gates.
const askAboutPicturesWithin = 20 * time.Second

func (a *API) privacyRoutes() {
	allow(a, access.Manager, operation("export-personal-data", "POST /lots/{lot}/personal-data/export", "Gather all that a lot holds about one plate"), a.exportPersonalData)
	allow(a, access.Manager, operation("erase-personal-data", "POST /lots/{lot}/personal-data/erase", "Erase one plate for good, here and at the lot's gates"), a.erasePersonalData)
	allow(a, access.Manager, operation("list-erasures", "GET /lots/{lot}/erasures", "List a lot's erasures, and the gates that have yet to carry each out"), a.listErasures)
}

// aboutPlate has the plate in its body, which keeps it out of proxies' logs and the audit trail.
type aboutPlate struct {
	InLot
	Body struct {
		Plate string `json:"plate" doc:"One whole plate, in any spelling"`
	}
}

func (in *aboutPlate) plate() (plate.Plate, error) {
	p, err := plate.Parse(in.Body.Plate)
	if err != nil {
		return "", huma.Error422UnprocessableEntity("plate: " + err.Error())
	}
	return p, nil
}

func (a *API) exportPersonalData(ctx context.Context, in *aboutPlate) (*body[privacy.PersonalData], error) {
	p, err := in.plate()
	if err != nil {
		return nil, err
	}
	data, err := a.Lists.PersonalData(ctx, in.Lot, p)
	if err == nil {
		a.askAboutPictures(ctx, &data)
	}
	return answer(data, err)
}

// askAboutPictures leaves out those that their gates say they lack. The newest stays are the likeliest to have any, and go first.
func (a *API) askAboutPictures(ctx context.Context, data *privacy.PersonalData) {
	ctx, cancel := context.WithTimeout(ctx, askAboutPicturesWithin)
	defer cancel()
	for i, s := range slices.Backward(data.Stays) {
		left := []privacy.PersonalPicture{}
		for _, picture := range s.Pictures {
			held, err := a.Fleet.HasPicture(ctx, ledger.Gate{ID: picture.Gate, Lot: data.Lot}, wire.Picture{Stay: s.ID, Side: picture.Side})
			if held {
				picture.State = privacy.Held
			}
			if held || err != nil {
				left = append(left, picture)
			}
		}
		if data.Stays[i].Pictures = left; ctx.Err() != nil {
			return
		}
	}
}

func (a *API) erasePersonalData(ctx context.Context, in *aboutPlate) (*body[privacy.Erasure], error) {
	p, err := in.plate()
	if err != nil {
		return nil, err
	}
	erasure, err := a.Eraser.Erase(ctx, in.Lot, p, access.Of(ctx).Name)
	if err == nil {
		noteInTrail(ctx, "erasure "+erasure.ID.String())
	}
	return answer(erasure, err)
}

type erasureQuery struct {
	InLot
	Paging
}

type erasureList struct {
	Erasures []privacy.Erasure `json:"erasures" nullable:"false" doc:"The latest first. The key of each is its id"`
	More     bool              `json:"more"`
}

func (a *API) listErasures(ctx context.Context, in *erasureQuery) (*body[erasureList], error) {
	erasures, more, err := page(ctx, &in.Paging, func(ctx context.Context, p ledger.Page) ([]privacy.Erasure, error) {
		return a.Ledger.Erasures(ctx, in.Lot, p)
	})
	return answer(erasureList{erasures, more}, err)
}
