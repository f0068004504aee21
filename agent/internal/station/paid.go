package station

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/web"
)

var (
	referenceForm = regexp.MustCompile(`^[!-~]{1,64}$`)
	methods       = map[string]fact.Method{"cash": fact.StationCash, "card": fact.StationCard}
)

type paymentJSON struct {
	Quote     string       `json:"quote"`
	Reference string       `json:"reference"`
	Method    string       `json:"method"`
	Amount    money.Amount `json:"amount"`
}

func (body paymentJSON) from(station string) (control.StationPayment, error) {
	quote, err := decodeQuote(body.Quote)
	switch {
	case err != nil:
	case !referenceForm.MatchString(body.Reference):
		err = errors.New("reference: give the station's own name for this payment, in 1 to 64 ASCII characters with no spaces")
	case methods[body.Method] == "":
		err = errors.New(`method: use "cash" or "card"`)
	case body.Amount < 1 || body.Amount > money.Max:
		err = fmt.Errorf("amount: give what was taken, less any change, in minor units from 1 to %d", money.Max)
	}
	reference := "station:" + station + ":" + body.Reference
	return control.StationPayment{Quote: quote, Reference: reference, Method: methods[body.Method], Amount: body.Amount}, err
}

// receipt is the same for each report of a payment, but for Stay, which is as it stands now.
type receipt struct {
	Lot       string         `json:"lot"`
	Heading   []string       `json:"heading"`
	TimeZone  string         `json:"time_zone"`
	Station   string         `json:"station"`
	Reference string         `json:"reference"`
	Method    string         `json:"method"`
	PaidAt    time.Time      `json:"paid_at"`
	Currency  money.Currency `json:"currency"`
	Amount    money.Amount   `json:"amount"`
	Net       money.Amount   `json:"net"`
	Tax       money.Amount   `json:"tax"`
	TaxName   string         `json:"tax_name"`
	// LeaveBy is nil for a part payment, and for a debt.
	LeaveBy *time.Time   `json:"leave_by"`
	Stay    stay.Summary `json:"stay"`
}

func (a API) paid(w http.ResponseWriter, r *http.Request) {
	body, ok := web.ReadJSON[paymentJSON](w, r)
	if !ok {
		return
	}
	payment, err := body.from(stationOf(r))
	if err != nil {
		web.Problem(w, http.StatusUnprocessableEntity, err.Error())
		return
	}
	s, err := a.TakePayment(payment)
	if err != nil {
		web.Problem(w, statusOf(err), err.Error())
		return
	}
	lot, paid := a.Policy(), s.Payment(payment.Reference)
	answer := receipt{
		Lot: cmp.Or(lot.Name, lot.ID), Heading: append([]string{}, lot.Receipt...), TimeZone: lot.Zone.String(),
		Station: stationOf(r), Reference: body.Reference, Method: body.Method, PaidAt: paid.At,
		Currency: paid.Currency, Amount: paid.Amount, Net: paid.Amount - paid.Tax, Tax: paid.Tax, TaxName: paid.TaxName,
		Stay: s.Summary(a.Clock.Now().Wall),
	}
	if paid.LeaveBy.After(fact.NoLeave) && (s.Exit == nil || !s.Exit.At.Before(paid.At)) {
		answer.LeaveBy = &paid.LeaveBy
	}
	web.JSON(w, answer)
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, control.ErrRefused):
		return http.StatusConflict
	case errors.Is(err, control.ErrInvalid):
		return http.StatusUnprocessableEntity
	case errors.Is(err, control.ErrNotStored):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
