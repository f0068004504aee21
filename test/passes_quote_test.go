package test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestTheCloudThePayPageAndTheGatePriceAPassHolderAlike(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	g := o.startGate("north")
	hourOfDay := func(d time.Duration) string { return time.Now().Add(d).In(officeZone).Format("15:04") }
	// Every time has its offset, since a bare 00:00:00 would stand for its whole day.
	ago := func(minutes int) string { return officeTime(-time.Duration(minutes)*time.Minute) + "+08:00" }
	for _, fields := range []string{
		`"plates":["COVERED1"]`,
		fmt.Sprintf(`"plates":["EXPIRED2"],"valid_until":%q`, ago(90)),
		fmt.Sprintf(`"plates":["HOURS3"],"hours":["%s-%s"]`, hourOfDay(-6*time.Hour), hourOfDay(-30*time.Minute)),
		`"plates":["FIRST4","SECOND4","THIRD4"],"spaces":2`,
		`"plates":["OLD5","SWAP5"]`,
	} {
		o.change("POST /passes", `{"valid_from":"2020-01-01",%s}`, fields)
	}
	file := "plate,entered_at\n"
	for plate, minutes := range map[string]int{
		"COVERED1": 270, "EXPIRED2": 270, "HOURS3": 270, "FIRST4": 270, "SECOND4": 210, "THIRD4": 165, "OLD5": 270, "SWAP5": 5, "VISITOR6": 270,
	} {
		file += plate + "," + ago(minutes) + "\n"
	}
	o.wantImported("/inside/import", file, rig.Merged{Added: 9})
	visits := []visit{
		{Plate: "COVERED1"}, {Plate: "EXPIRED2", Due: 2 * fee}, {Plate: "FIRST4"}, {Plate: "HOURS3", Due: fee}, {Plate: "OLD5"},
		{Plate: "SECOND4"}, {Plate: "SWAP5"}, {Plate: "THIRD4", Due: 3 * fee}, {Plate: "VISITOR6", Due: 5 * fee},
	}
	o.awaitAgreement(visits, g)

	for _, v := range visits[:4] {
		id := o.stays(v.Plate)[0].ID.String()
		quote := get(t, o.Client, "/api/v1/stays/"+id+"/quote")
		must(t, same("the quote of "+v.Plate, decode[struct{ Amount int }](t, quote).Amount, v.Due))
		must(t, contains("the quote of "+v.Plate, quote, "covered by a pass"))
		page := get(t, rig.Client{URL: o.URL}, "/pay/central/stay/"+id)
		if v.Due == 0 {
			must(t, contains("the pay page of "+v.Plate, page, "There is nothing to pay now"))
			call(t, o.Client, http.MethodPost, "/api/v1/orders", fmt.Sprintf(`{"stay":%q}`, id)).wantProblem(http.StatusConflict)
		} else {
			must(t, contains("the pay page of "+v.Plate, page, "Covered by a pass", fmt.Sprintf("%d.00", v.Due/100)))
			must(t, same("the order of "+v.Plate, int(o.order(v.Plate).Amount), v.Due))
		}
	}

	// A new pass for the same car keeps what the old one covered, and so leaves only the gap to pay.
	o.change("POST /passes", `{"plates":["EXPIRED2"],"valid_from":%q}`, ago(60))
	o.pay("HOURS3")
	visits[1].Due, visits[3] = fee, visit{Plate: "HOURS3", Paid: fee}
	o.awaitAgreement(visits, g)
}
