package booth

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/web"
)

// offerView is one of the lot's validations, for the page and the API alike.
type offerView struct {
	ID    string             `json:"id"`
	Name  string             `json:"name"`
	Gives string             `json:"gives"`
	Quota int                `json:"quota"`
	Per   config.QuotaPeriod `json:"per"`
	// Left is nil where there is no quota.
	Left  *int `json:"left"`
	Spent bool `json:"-"`
}

func (b *Booth) offers() ([]offerView, error) {
	lot := b.Policy()
	views := make([]offerView, len(lot.Offers))
	for i, offer := range lot.Offers {
		views[i] = offerView{ID: offer.Offer, Name: offer.Name, Gives: offerWords(offer, lot.Money()), Quota: offer.Quota, Per: offer.Per}
		if offer.Quota == 0 {
			continue
		}
		used, err := b.Used(offer)
		if err != nil {
			return nil, err
		}
		views[i].Left, views[i].Spent = new(max(offer.Quota-used, 0)), offer.Spent(used)
	}
	return views, nil
}

func offerWords(offer policy.Offer, currency money.Currency) string {
	switch {
	case offer.Time > 0 && offer.Time%time.Hour == 0:
		return fmt.Sprintf("%d h free", offer.Time/time.Hour)
	case offer.Time > 0 && offer.Time%time.Minute == 0:
		return fmt.Sprintf("%d min free", offer.Time/time.Minute)
	case offer.Time > 0:
		return offer.Time.String() + " free"
	case offer.Percent > 0:
		return offer.Percent.String() + "% off"
	}
	return currency.Format(offer.Amount) + " off"
}

func (b *Booth) getValidations(w http.ResponseWriter, _ *http.Request) {
	offers, err := b.offers()
	if err != nil {
		refuse(w, err)
		return
	}
	web.JSON(w, struct {
		Validations []offerView `json:"validations"`
	}{offers})
}

func (b *Booth) putValidation(w http.ResponseWriter, r *http.Request) {
	id, _ := uuid.Parse(r.PathValue("stay")) // No stay has the nil id.
	summary, err := b.Validate(r.Context(), id, r.PathValue("offer"))
	if err != nil {
		refuse(w, err)
		return
	}
	web.JSON(w, summary)
}

// canValidate leaves out a stay that has had every offer.
func (b *Booth) canValidate(s stay.Stay) bool {
	for _, offer := range b.Policy().Offers {
		if s.State() == stay.Inside && !s.Validated(offer.Offer) {
			return true
		}
	}
	return false
}

func validationWords(s stay.Stay) string {
	names := make([]string, len(s.Validations))
	for i, v := range s.Validations {
		names[i] = v.Name
	}
	return strings.Join(names, ", ")
}
