package api

import (
	"context"
	"net/http"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func (a *API) validationRoutes() {
	allow(a, access.Viewer, operation("list-validations", "GET /lots/{lot}/validations", "List a lot's validations, and how much of each quota is used"), a.listValidations)
	allow(a, access.Manager, operation("post-shop-link", "POST /lots/{lot}/validations/{offer}/link", "Make the secret link to a shop's page, and end its last"), a.postShopLink)
	revoke := operation("delete-shop-link", "DELETE /lots/{lot}/validations/{offer}/link", "End a shop's link")
	revoke.DefaultStatus = http.StatusNoContent
	allow(a, access.Manager, revoke, a.deleteShopLink)
	allowInScope(a, access.Operator, operation("put-validation", "PUT /stays/{stay}/validations/{offer}", "Give a stay a validation; giving it again changes nothing"), a.putValidation)
}

// OfOffer names one of the lot file's validations.
type OfOffer struct {
	Offer string `path:"offer" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"an id"`
}

type offerInLot struct {
	InLot
	OfOffer
}

type offerUse struct {
	ID    string             `json:"id"`
	Name  string             `json:"name"`
	Quota int                `json:"quota" doc:"0 for any number"`
	Per   config.QuotaPeriod `json:"per"`
	Used  int                `json:"used" doc:"In this day or month. Offline gates can take it past the quota"`
}

type offerList struct {
	Validations []offerUse `json:"validations" nullable:"false"`
}

func (a *API) listValidations(ctx context.Context, in *InLot) (*body[offerList], error) {
	lot, err := a.Ledger.Lot(ctx, in.Lot)
	if err != nil {
		return nil, err
	}
	list := offerList{[]offerUse{}}
	for _, offer := range lot.Offers {
		used, err := a.Ledger.Used(ctx, ledger.Shop{Lot: lot, Offer: offer})
		if err != nil {
			return nil, err
		}
		list.Validations = append(list.Validations, offerUse{offer.Offer, offer.Name, offer.Quota, offer.Per, used})
	}
	return answer(list, nil)
}

type shopLink struct {
	URL string `json:"url" doc:"Shown only now. It is a path, where the lot file has no pay_url"`
}

func (a *API) postShopLink(ctx context.Context, in *offerInLot) (*body[shopLink], error) {
	shop, err := a.Ledger.Shop(ctx, in.Lot, in.Offer)
	if err != nil {
		return nil, err
	}
	token, err := a.Ledger.IssueToken(ctx, shop)
	return answer(shopLink{shop.Lot.PayURL + "/shop/" + token}, err)
}

func (a *API) deleteShopLink(ctx context.Context, in *offerInLot) (*struct{}, error) {
	return nil, a.Ledger.RevokeToken(ctx, in.Lot, in.Offer)
}

type offerForStay struct {
	Stay string `path:"stay"`
	OfOffer
}

func (a *API) putValidation(ctx context.Context, in *offerForStay) (*body[stay.Summary], error) {
	s, err := a.stay(ctx, in.Stay)
	if err != nil {
		return nil, err
	}
	shop, err := a.Ledger.Shop(ctx, s.Lot, in.Offer)
	if err != nil {
		return nil, err
	}
	s, err = a.Ledger.Validate(ctx, shop, s.ID)
	return answer(s.Summary(time.Now()), err)
}
