package booth

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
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
	// Terms is Gives, with what is Left.
	Terms string `json:"-"`
}

func (b *Booth) offers(f frame) ([]offerView, error) {
	lot := b.Policy()
	views := make([]offerView, len(lot.Offers))
	for i, offer := range lot.Offers {
		views[i] = offerView{ID: offer.Offer, Name: offer.Name, Gives: f.offerWords(offer, lot.Money()), Quota: offer.Quota, Per: offer.Per}
		if views[i].Terms = views[i].Gives; offer.Quota == 0 {
			continue
		}
		used, err := b.Used(offer)
		if err != nil {
			return nil, err
		}
		views[i].Left, views[i].Spent = new(max(offer.Quota-used, 0)), offer.Spent(used)
		views[i].Terms = f.say("quota_"+words.Message(offer.Per), "Gives", views[i].Gives, "Left", strconv.Itoa(*views[i].Left), "Quota", strconv.Itoa(offer.Quota))
	}
	return views, nil
}

func (f frame) offerWords(offer policy.Offer, currency money.Currency) string {
	switch {
	case offer.Time > 0 && offer.Time%time.Hour == 0:
		return f.say("free_hours", "Count", strconv.Itoa(int(offer.Time.Hours())))
	case offer.Time > 0 && offer.Time%time.Minute == 0:
		return f.say("free_minutes", "Count", strconv.Itoa(int(offer.Time.Minutes())))
	case offer.Time > 0:
		return f.say("free_seconds", "Count", strconv.Itoa(int(offer.Time.Seconds())))
	case offer.Percent > 0:
		return f.say("off", "Amount", offer.Percent.String()+"%")
	}
	return f.say("off", "Amount", currency.Format(offer.Amount))
}

func (b *Booth) getValidations(w http.ResponseWriter, r *http.Request) {
	offers, err := b.offers(frame{Language: languageOf(r, config.English)})
	if err != nil {
		refuse(w, r, err)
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
		refuse(w, r, err)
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
