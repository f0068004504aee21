package console_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestBayPagesKeepTextAsTextAndControlsToTheirRoles(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.must(o.SetUp(t.Context(), rig.Lot{}))
	r, shown := o.root(), func(label string) string { return html.EscapeString(label + moneyMarkup) }
	const layout = `{"rows":[{"label":"东","cells":[{"kind":"standard"},{"kind":"%s"}]},{}]}`
	o.api(http.MethodPut, "/lots/central/zones/east", fmt.Sprintf(`{"name":%q,"layout":`+layout+`}`, "zone"+moneyMarkup, "large"))
	day := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	made, err := rig.Call[struct{ ID string }](t.Context(), o.Client, http.MethodPost, "/lots/central/slots",
		fmt.Appendf(nil, `{"zone":"east","name":%q,"start":"%s 18:00","end":"%[2]s 22:30","prices":{"standard":0,"large":0}}`, "slot"+moneyMarkup, day))
	o.must(err)
	held := o.stranger().begin(http.MethodPost, "/pay/central/bays/"+made.ID+"/hold", `{"picks":[{"bay":"东2","plate":"AB123"}]}`, "application/json")
	defer held.Body.Close()
	var booked struct{ Path string }
	o.must(json.NewDecoder(held.Body).Decode(&booked))
	o.api(http.MethodPut, "/lots/central/zones/east", fmt.Sprintf(`{"name":%q,"layout":`+layout+`}`, "zone"+moneyMarkup, "charging"))
	slot, booking := central+"/slots/"+made.ID, central+"/bookings/"+strings.TrimPrefix(booked.Path, "/pay/central/booking/")

	for path, texts := range map[string][]string{
		central + "/bays":       {shown("zone"), shown("slot"), day + " 18:00 – 22:30", "1 / 2"},
		central + "/zones/east": {shown("zone")},
		slot:                    {shown("zone"), shown("slot"), "东2 · Large · Sold", "bay=%E4%B8%9C2", "keeps its old drawing", "Set pay_url", "nothing to refund"},
		booking:                 {shown("zone"), shown("slot"), "AB123", "nothing to refund"},
		central + "/bookings?bay=东2&slot=" + made.ID: {shown("slot"), "AB123"},
		central + "/bookings?plate=!":                {"plate: "},
	} {
		if page := r.sees(path, texts...); strings.Contains(page, "<b x") {
			t.Errorf("%s has markup:\n%s", path, page)
		}
	}

	o.api(http.MethodPatch, "/lots/central/slots/"+made.ID, `{"prices":{"standard":100,"large":0}}`)
	holding := o.stranger().begin(http.MethodPost, "/pay/central/bays/"+made.ID+"/hold", `{"picks":[{"bay":"东1","plate":"CD456"}]}`, "application/json")
	defer holding.Body.Close()
	o.must(json.NewDecoder(holding.Body).Decode(&booked))
	hold := strings.TrimPrefix(booked.Path, "/pay/central/booking/")

	for _, role := range []access.Role{access.Operator, access.Manager} {
		staff := o.holding(string(role), "central")
		if status := staff.fetch(http.MethodGet, "/api/v1/lots/central/bookings?state=held", "").status; (status == http.StatusOK) != role.Includes(access.Manager) {
			t.Errorf("to the role %s, the list of holds answers %d", role, status)
		}
		for _, control := range [][2]string{
			{central + "/bays", `"schedule"`}, {central + "/bays", "new-zone"}, {central + "/zones/east", "save-zone"},
			{slot, `"change"`}, {slot, "/cancel"}, {slot, "/export"}, {booking, "/cancel"},
			// Its id would let them give the hold up on the driver's page.
			{slot, hold}, {central + "/bookings", hold}, {"/api/v1/lots/central/bookings", hold},
		} {
			if shown := strings.Contains(staff.sees(control[0]), control[1]); shown != role.Includes(access.Manager) {
				t.Errorf("to the role %s, %s on %s is shown: %v", role, control[1], control[0], shown)
			}
		}
	}
}
