package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const eastZone = `{"name":"East","layout":{"rows":[
	{"label":"a","cells":[{"kind":"standard"},{},{"kind":"standard"},{"kind":"charging"}]},{},
	{"label":"B","cells":[{"kind":"standard","number":9},{"kind":"standard"},{"kind":"large"}]}]}%s}`

func TestZonesAreDrawnWithoutOverwritingEachOther(t *testing.T) {
	o := openBoxOffice(t)
	read := o.ask("PUT /zones/east", eastZone, `,"revision":0`).wantJSON(`"label":"A"`, `{"kind":"charging","number":3}`, `"revision":1`).body
	o.ask("PUT /zones/east", eastZone, `,"revision":0`).wantJSON(`"revision":1`)
	o.ask("GET /zones", "").wantJSON(`"bays":{"charging":1,"large":1,"standard":4}`)

	mine, theirs := strings.Replace(read, "East", "Mine", 1), strings.Replace(read, "East", "Theirs", 1)
	o.ask("PUT /zones/east", "%s", theirs).wantJSON(`"revision":2`)
	o.ask("PUT /zones/east", "%s", mine).wantProblem(http.StatusConflict, "urn:boomgate:bays:changed", "now at 2")
	o.ask("PUT /zones/east", eastZone, `,"revision":0`).wantProblem(http.StatusConflict, "already a zone")
	o.ask("GET /zones/east", "").wantJSON("Theirs")
	o.ask("PUT /zones/east", eastZone, "").wantJSON(`"revision":3`)

	row := "{\"label\":\"R%d\",\"cells\":[" + strings.Repeat("\n"+strings.Repeat(" ", 100)+`{"kind":"accessible"},`, 99) + `{"kind":"large"}]}`
	var rows []string
	for r := range 101 {
		rows = append(rows, fmt.Sprintf(row, r))
	}
	o.ask("PUT /zones/vast", `{"layout":{"rows":[%s]}}`, strings.Join(rows[:100], ",")).wantJSON(`"name":"vast"`)
	for layout, cause := range map[string]string{
		strings.Join(rows, ","):                      "at most 100 rows",
		`{"cells":[{"kind":"large"}]}`:               "row 1: it has bays, so it needs a label",
		`{"label":"A","cells":[{},{"kind":"boat"}]}`: "rows[0].cells[1].kind",
		`{"label":"A","cells":[{}]}`:                 "at least one bay",
		rows[0] + "," + rows[0]:                      "R0-1",
	} {
		o.ask("PUT /zones/west", `{"layout":{"rows":[%s]}}`, layout).wantProblem(http.StatusUnprocessableEntity, cause)
	}

	slot := o.ask("POST /slots", `{"zone":"east","start":%q,"end":%[1]q,"prices":{"large":0}}`, o.back).id()
	o.ask("DELETE /zones/east", "").wantProblem(http.StatusConflict, "in_use", "cancel them first")
	o.ask("POST /slots/"+slot+"/cancel", "").wantJSON(`"state":"cancelled"`)
	o.ask("DELETE /zones/east", "").want(http.StatusNoContent)
	o.ask("GET /zones/east", "").wantProblem(http.StatusNotFound, "no zone")
	o.ask("PUT /zones/east", "%s", mine).wantProblem(http.StatusConflict, "removed")
}

func TestSlotsTakeTheLotsTimesAndPricesAsTyped(t *testing.T) {
	o := openBoxOffice(t)
	o.ask("PUT /zones/east", eastZone, "").want(http.StatusOK)
	days := strings.NewReplacer("BACK", o.back, "FORWARD", o.forward)
	post := func(terms string) answer { return o.ask("POST /slots", `{"zone":"east",%s}`, days.Replace(terms)) }
	const price, evening = `,"prices":{"standard":100}`, `"start":"BACK 18:00","end":"BACK 22:00"`
	for terms, cause := range map[string]string{
		`"start":"FORWARD 02:30","end":"FORWARD 05:00"` + price: "clocks went forward",
		`"start":"BACK 01:00","end":"BACK 02:30"` + price:       "add +02:00 for the first or +01:00 for the second",
		`"start":"03/04/2030 10:00","end":"BACK"` + price:       "start: write a date as",
		`"start":"2020-01-01","end":"2020-01-02"` + price:       "start: it is in the past",
		`"start":"BACK 10:00","end":"BACK 09:00"` + price:       "end: it must be after the start",
		`"start":"BACK"` + price:                                "end: a slot needs this",
		evening:                                                 "prices: a slot needs this",
		evening + price + `,"prices_text":{"large":"1"}`:        "not both",
		evening + `,"prices_text":{"standard":"1,000"}`:         "no mark between the thousands",
		evening + `,"prices_text":{"standard":"$5"}`:            "not an amount in EUR",
		evening + `,"prices_text":{"standard":"-5"}`:            "prices.standard",
		evening + `,"prices_text":{"standard":" "}`:             "no bay of a kind that has a price",
		evening + `,"prices":{"boat":5}`:                        "boat",
	} {
		post(terms).wantProblem(http.StatusUnprocessableEntity, "urn:boomgate:bays:invalid", cause)
	}
	o.ask("POST /slots", "%s", days.Replace(`{"zone":"west",`+evening+price+"}")).wantProblem(http.StatusNotFound, "no zone")

	const night = `"name":"Night","start":"BACK 01:00","end":"BACK 02:30+01:00","prices_text":{"standard":" 12,50 €","charging":"１５","large":""}`
	first := post(night).wantJSON(
		days.Replace(`"start":"BACKT01:00:00+02:00","end":"BACKT02:30:00+01:00"`), `"prices":{"charging":1500,"standard":1250}`, `"map":["f.ff","","ffx"]`, `"free":5`,
	).id()
	must(t, same("the slot that asking again gives", post(night).id(), first))
	post(`"start":"BACK","end":"BACK"`+price).wantProblem(http.StatusConflict, "urn:boomgate:bays:clash", first)
	second := post(`"start":"FORWARD","end":"FORWARD"`+price).wantJSON(days.Replace(`"start":"FORWARDT00:00:00+01:00"`), `T00:00:00+02:00","prices"`).id()

	o.ask("GET /slots/"+first, "").wantJSON("layout")
	if page := o.ask("GET /slots?limit=1", "").wantJSON(first, `"more":true`, o.URL+"/pay/central/bays/"+first).body; strings.Contains(page, "layout") {
		t.Errorf("a list has layouts: %s", page)
	}
	o.ask("GET /slots?limit=1&after="+first, "").wantJSON(second, `"more":false`)
	o.ask("GET /slots?when=past", "").wantJSON(`"slots":[]`)
	o.ask("GET /slots?zone=west", "").wantJSON(`"slots":[]`)
	o.ask("GET /slots/nonsense", "").wantProblem(http.StatusNotFound, "no slot")

	o.ask("PATCH /slots/"+first, `{"start":"%s 00:30"}`, o.back).wantJSON("Night", "T00:30:00+02:00", `"standard":1250`)
	o.ask("PATCH /slots/"+first, `{"revision":1,"name":"Stale"}`).wantProblem(http.StatusConflict, "urn:boomgate:bays:changed", "now at 2")
	o.ask("PATCH /slots/"+first, `{"revision":2,"name":"Late"}`).wantJSON("Late")
	o.reserve(first, "A3 KL1")
	o.ask("PATCH /slots/"+first, `{"start":"%s 00:15"}`, o.back).wantProblem(http.StatusConflict, "in_use", "times cannot change")
	o.ask("PATCH /slots/"+first, `{"prices":{"standard":1}}`).wantProblem(http.StatusConflict, "A3", "must keep a price")
	o.ask("PATCH /slots/"+first, `{"name":"","prices":{"charging":1,"large":2}}`).wantJSON(`"zone_name":"East","start"`, `"map":["x.xh","","xxf"]`)
}

func TestBookingsAreFoundListedAndRefunded(t *testing.T) {
	o := openBoxOffice(t)
	o.ask("PUT /zones/east", eastZone, "").want(http.StatusOK)
	slot := o.ask("POST /slots", `{"zone":"east","start":%q,"end":%[1]q,"prices":{"standard":1000,"charging":1500}}`, o.back).id()
	pair, single, banked := o.buy(slot, "B10 KL1", "A3 沪A12345"), o.buy(slot, "B9 1E5"), o.buyElsewhere(slot, "A1 KL3")
	held := o.reserve(slot, "A2 KL4")
	o.ask("GET /slots/"+slot+"/map", "").wantJSON(`"rows":["s.hs","","ssx"],"free":0,"held":1,"sold":4`)
	o.ask("GET /slots/"+slot, "").wantJSON(`"bookings":3,"paid":4500,"refunding":0,"refunded":0,"refund_on_cancel":4500,"refund_by_hand":1000,"refund_owed":0`)

	for query, want := range map[string][]reservation{
		"":                          {held, banked, single, pair},
		"limit=2&before=" + held.ID: {banked, single},
		"plate=沪a-12345":            {pair},
		"plate=NONE1":               {},
		"state=held":                {held},
		"bay=b9&slot=" + slot:       {single},
	} {
		var got, wanted []string
		for _, b := range decode[struct{ Bookings []reservation }](t, o.ask("GET /bookings?"+query, "").wantJSON(`"bookings":[`).body).Bookings {
			got = append(got, b.ID)
		}
		for _, b := range want {
			wanted = append(wanted, b.ID)
		}
		must(t, same("the bookings with "+query, got, wanted))
	}
	o.ask("GET /bookings?bay=A1", "").wantProblem(http.StatusUnprocessableEntity, "name its slot")

	list := o.ask("GET /slots/"+slot+"/export", "").want(http.StatusOK)
	var doors []string
	for line := range strings.Lines(list.body) {
		doors = append(doors, strings.Join(strings.Split(line, ",")[:7], " "))
	}
	must(t, same("the door list", doors, []string{
		"\ufeffbay row number kind plate price currency",
		"A1 A 1 standard KL3 10.00 EUR", "A3 A 3 charging 沪A12345 15.00 EUR", "B9 B 9 standard '1E5 10.00 EUR", "B10 B 10 standard KL1 10.00 EUR",
	}))

	for route, shown := range map[string]string{"GET /slots/" + slot: "East", "GET /bookings/" + pair.ID: "KL1"} {
		page := decode[struct{ URL string }](t, o.ask(route, "").body).URL
		must(t, contains("the drivers' page of "+route, get(t, rig.Client{URL: page}, ""), shown))
	}

	o.refund(`{"key":"goodwill","payment":%q,"amount":500}`, decode[struct{ Payment string }](t, o.ask("GET /bookings/"+pair.ID, "").body).Payment)
	o.ask("GET /bookings/"+pair.ID, "").wantJSON(`"state":"confirmed"`, `"refund_on_cancel":2000,"refund_by_hand":0`)
	for range 2 {
		o.ask("POST /bookings/"+pair.ID+"/cancel", "").wantJSON(`"state":"cancelled"`, `"cancelled_by":"admin"`, `"refund_on_cancel":0`)
	}
	o.awaitJSON("GET /bookings/"+pair.ID, `"paid":2500,"refunding":0,"refunded":2500`)
	must(t, contains("the refunds", get(t, o.Client, "/api/v1/refunds?lot=central"), `"booking":"`+pair.ID+`","plate":"KL1"`))

	latest := o.ask("GET /payments?method=online&limit=2", "").wantJSON(`[{"booking":"`+banked.ID+`","plate":"KL3","reference":"notice:bank-`, single.ID)
	o.ask("GET /payments?before="+decode[struct{ Next string }](t, latest.body).Next, "").wantJSON(`[{"booking":"`+pair.ID, `"amount":2500,"refunded":2500`)

	o.ask("POST /slots/"+slot+"/cancel", "").wantJSON(`"state":"cancelled"`, `"sold":0`)
	o.awaitJSON("GET /slots/"+slot, `"bookings":0,"paid":4500,"refunding":0,"refunded":3500,"refund_on_cancel":0,"refund_by_hand":0,"refund_owed":1000`)
	must(t, same("refunds at the bank", len(o.bank.Refunds()), 3))
	must(t, contains("the exceptions", get(t, o.Client, "/api/v1/exceptions?lot=central"), `"lot":"central","booking":"`+banked.ID+`","plate":"KL3"`))

	for _, page := range []string{"payments", "exceptions", "refunds", "bookings?plate=KL1", "slots/" + slot} {
		must(t, contains(page, get(t, o.Client, "/console/lots/central/"+page), `href="/console/lots/central/bookings/`))
	}
	must(t, contains("the trail", get(t, o.Client, "/api/v1/audit"), "export-door-list", `"subject":"booking `+pair.ID, `"subject":"slot `+slot+`, zone east"`, `"subject":"zone east, revision 1"`))

	must(t, o.SetUp(t.Context(), rig.Lot{ID: "annex"}))
	call(t, o.Client, http.MethodGet, "/api/v1/lots/annex/bookings/"+pair.ID, "").wantProblem(http.StatusNotFound, "no booking")
	must(t, contains("another lot's list", get(t, o.Client, "/api/v1/lots/annex/bookings?slot="+slot), `"bookings":[]`))
}
