package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// boxOffice is a merchant whose lot sells bays, in a time zone whose clocks change.
type boxOffice struct {
	*merchant
	// forward and back are days to come on which the clocks skip 02:30, and pass it twice.
	forward, back string
}

func openBoxOffice(t *testing.T) boxOffice {
	t.Parallel()
	o := boxOffice{merchant: newStripeMerchant(t)}
	o.start()
	o.lot = rig.Lot{Keys: fmt.Sprintf("name = 'Arena Car Park'\npay_url = %q", o.URL)}
	file := strings.NewReplacer("Asia/Shanghai", "Europe/Berlin", "CNY", "EUR").Replace(string(o.lot.Text()))
	o.ask("PUT /config", "%s", file).want(http.StatusOK)
	year := time.Now().Year()
	o.back, o.forward = lastSunday(year+1, time.October), lastSunday(year+2, time.March)
	return o
}

func lastSunday(year int, month time.Month) string {
	last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
	return last.AddDate(0, 0, -int(last.Weekday())).Format(time.DateOnly)
}

// ask takes a route within the lot, as "METHOD /path".
func (o boxOffice) ask(route, body string, values ...any) answer {
	o.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return call(o.t, o.Client, method, "/api/v1/lots/central"+path, fmt.Sprintf(body, values...))
}

// wantJSON checks that an answer of 200 has every fragment.
func (a answer) wantJSON(fragments ...string) answer {
	a.t.Helper()
	must(a.t, contains(a.request, a.want(http.StatusOK).body, fragments...))
	return a
}

func (a answer) id() string {
	a.t.Helper()
	return decode[struct{ ID string }](a.t, a.want(http.StatusOK).body).ID
}

// reservation is a booking as its driver knows it.
type reservation struct {
	ID, Path, Order string
	Amount          int
}

// reserve holds bays as a driver does. Each pick is a bay and a plate, such as "A1 KL123".
func (o boxOffice) reserve(slot string, picks ...string) reservation {
	o.t.Helper()
	var asked []map[string]string
	for _, pick := range picks {
		bay, car, _ := strings.Cut(pick, " ")
		asked = append(asked, map[string]string{"bay": bay, "plate": car})
	}
	body, err := json.Marshal(map[string]any{"picks": asked})
	must(o.t, err)
	request := newRequest(o.t, rig.Client{URL: o.URL}, http.MethodPost, "/pay/central/bays/"+slot+"/hold", string(body))
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	r := decode[reservation](o.t, send(o.t, request).want(http.StatusOK).body)
	r.ID = strings.TrimPrefix(r.Path, "/pay/central/booking/")
	return r
}

// buy pays at the checkout, which can give the money back.
func (o boxOffice) buy(slot string, picks ...string) reservation {
	o.t.Helper()
	r := o.reserve(slot, picks...)
	page := o.postJSON("/orders/"+r.Order+"/checkout", `{"return_url":"https://pay.invalid/back"}`).want(http.StatusOK)
	o.payAt(decode[struct{ URL string }](o.t, page.body).URL)
	o.passOn()
	return r
}

// buyElsewhere pays by a notice from a system that the cloud cannot refund through.
func (o boxOffice) buyElsewhere(slot string, picks ...string) reservation {
	o.t.Helper()
	r := o.reserve(slot, picks...)
	_, err := o.Notify(o.t.Context(), fmt.Appendf(nil, `{"id":"bank-%s","order":%[1]q,"amount":%d,"currency":"EUR"}`, r.Order, r.Amount))
	must(o.t, err)
	return r
}

// awaitJSON waits until a route within the lot answers with every fragment.
func (o boxOffice) awaitJSON(route string, fragments ...string) {
	o.t.Helper()
	eventually(o.t, func() error { return contains(route, o.ask(route, "").body, fragments...) })
}
