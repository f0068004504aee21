package paypage

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func inShop(handle func(*visit, ledger.Shop) error) func(*visit) error {
	return func(v *visit) error {
		token := v.R.PathValue("token")
		shop, err := v.Ledger.ShopOf(v.Ctx, token)
		if errors.Is(err, ledger.ErrNotFound) {
			return v.Tell(http.StatusNotFound, v.Note(phone.Caution, "bad_shop_link"))
		} else if err != nil {
			return err
		}
		// A shop has searches of its own, which drivers on the same Wi-Fi cannot use up.
		v.Lot, v.Home, v.Client = shop.Lot, "/shop/"+token, shop.Lot.ID+"/"+shop.Offer.Offer
		return handle(v, shop)
	}
}

type shopView struct {
	finding
	Name, Gives, Quota string
	Notes              []phone.Note
	Spent              bool
	Cars               []shopCar
	Today              []phone.Line
}

type shopCar struct {
	carView
	Stay      uuid.UUID
	Validated bool
}

func (v *visit) showShop(shop ledger.Shop) error {
	s, err := v.stay(v.R.URL.Query().Get("done"))
	switch {
	case err != nil && !errors.Is(err, ledger.ErrNotFound):
		return err
	case !s.Validated(shop.Offer.Offer):
		return v.shopPage(http.StatusOK, shop)
	}
	done := v.Note(phone.Good, "validated", "Plate", v.name(s.Plate))
	if due := s.Due(v.Now); due > 0 {
		done.Hint = v.Say("validated_owing", "Amount", s.Currency.Format(due))
	}
	return v.shopPage(http.StatusOK, shop, done)
}

func (v *visit) validate(shop ledger.Shop) error {
	s, err := v.stay(v.posted("stay"))
	if err == nil {
		_, err = v.Ledger.Validate(v.Ctx, shop, s.ID)
	}
	switch {
	case errors.Is(err, ledger.ErrQuotaSpent):
		return v.shopPage(http.StatusConflict, shop, v.Note(phone.Trouble, "not_validated"))
	case errors.Is(err, ledger.ErrFlatFee):
		return v.shopPage(http.StatusConflict, shop, v.Note(phone.Trouble, "pays_flat_fee"))
	case errors.Is(err, ledger.ErrNotInside), errors.Is(err, ledger.ErrNotFound):
		return v.shopPage(http.StatusConflict, shop, v.Note(phone.Trouble, "car_has_left"))
	case err != nil:
		return err
	}
	return v.Redirect(v.Home + "?done=" + s.ID.String())
}

func (v *visit) shopPage(status int, shop ledger.Shop, news ...phone.Note) error {
	usage, err := v.Ledger.Usage(v.Ctx, shop)
	if err != nil {
		return err
	}
	offer := shop.Offer
	view := shopView{Name: offer.Name, Gives: v.gives(offer), Quota: v.quota(offer, usage.Used), Notes: news, Spent: offer.Spent(usage.Used)}
	if view.finding, err = v.find(false); err != nil {
		return err
	}
	for _, s := range view.stays {
		view.Cars = append(view.Cars, shopCar{v.car(s), s.ID, s.Validated(offer.Offer)})
	}
	for _, s := range usage.Recent {
		if at := validatedAt(s.Stay, offer); v.Date(at) == v.Date(v.Now) {
			view.Today = append(view.Today, phone.Line{Name: v.name(s.Plate), Value: v.When(at)})
		}
	}
	return phone.Render(v.Visit, status, "shop", view)
}

func validatedAt(s stay.Stay, offer policy.Offer) time.Time {
	for _, given := range s.Validations {
		if given.Offer == offer.Offer {
			return given.At
		}
	}
	return time.Time{}
}

func (v *visit) gives(offer policy.Offer) string {
	switch {
	case offer.Time > 0:
		return v.Say("gives_time", "Length", v.fees().Span(offer.Time))
	case offer.Percent > 0:
		return v.Say("gives_percent", "Number", offer.Percent.String())
	}
	return v.Say("gives_amount", "Amount", v.Lot.Money().Format(offer.Amount))
}

func (v *visit) quota(offer policy.Offer, used int) string {
	counts := []string{"Used", strconv.Itoa(used), "Left", strconv.Itoa(max(offer.Quota-used, 0)), "Quota", strconv.Itoa(offer.Quota)}
	switch daily := offer.Per == config.QuotaDaily; {
	case offer.Quota == 0 && daily:
		return v.Say("given_today", counts...)
	case offer.Quota == 0:
		return v.Say("given_this_month", counts...)
	case daily:
		return v.Say("left_today", counts...)
	}
	return v.Say("left_this_month", counts...)
}
