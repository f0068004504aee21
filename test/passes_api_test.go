package test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestAPassIsMadeChangedRenewedAndCancelled(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	must(t, same("an empty list", o.ask("GET /passes", "").want(http.StatusOK).body, "{\"passes\":[]}\n"))

	const fields = `{"plates":["ab-123","京 A·12345"],"holder":" Li  Wei ","valid_from":"2020-01-01","valid_until":"2090-01-31","spaces":2,"hours":["Mon-Fri 7:00-19:00"]}`
	made := o.change("POST /passes", fields)
	want := listedPass{
		ID: made.ID, Plates: []string{"AB123", "京A12345"}, Holder: "Li Wei", ValidFrom: "2020-01-01T00:00:00+08:00", ValidUntil: "2090-01-31T23:59:59+08:00",
		Status: "active", Spaces: 2, SwapWithin: "15m", Hours: []string{"mon-fri 07:00-19:00"},
	}
	must(t, same("the new pass", made, want))
	must(t, same("the same request again", o.change("POST /passes", fields), want))
	must(t, same("the pass by a plate", o.change("GET /passes/"+url.PathEscape("京a12345"), ""), want))
	must(t, same("its own dates, sent back", o.change("PATCH /passes/AB123", `{"valid_from":%q,"valid_until":%q}`, want.ValidFrom, want.ValidUntil), want))
	o.ask("POST /passes", `{"plates":["CD456","AB123"]}`).wantProblem(http.StatusConflict, "AB123 is on pass "+made.ID)

	want.Plates, want.Hours, want.SwapWithin = []string{"AB123", "CD456"}, []string{}, "60m"
	must(t, same("the changed pass", o.change("PATCH /passes/"+made.ID, `{"plates":["AB123","CD456"],"hours":[],"swap_within":"1h"}`), want))
	o.ask("GET /passes/"+url.PathEscape("京A12345"), "").wantProblem(http.StatusNotFound)

	want.ValidUntil = "2090-02-28T23:59:59+08:00"
	for range 2 {
		must(t, same("the renewed pass", o.change("POST /passes/CD456/renew", `{"valid_until":"2090-02-28"}`), want))
	}
	want.ValidUntil = "2089-12-31T23:59:59+08:00"
	must(t, same("the pass after notice", o.change("POST /passes/CD456/cancel", `{"valid_until":"2089-12-31"}`), want))
	must(t, same("status", o.change("POST /passes/CD456/cancel", "").Status, "ended"))

	next := o.change("POST /passes", `{"plates":["CD456"]}`)
	must(t, same("a new pass's status and end", []string{next.Status, next.ValidUntil}, []string{"active", ""}))
	o.wantListed("/passes", "AB123", "CD456")
}

func TestBadRequestsForPassesNameTheirCause(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.change("POST /passes", `{"plates":["AB123"],"valid_until":"2090-01-31"}`)
	for _, bad := range []struct{ route, body, mentions string }{
		{"POST /passes", `{}`, "plates"},
		{"POST /passes", `{"plates":["--"]}`, "is not a plate"},
		{"POST /passes", `{"plates":["A1"],"valid_from":"01/02/2090"}`, "valid_from: write a date as"},
		{"POST /passes", `{"plates":["A1"],"valid_from":"2090-02-01","valid_until":"2090-01-01"}`, "valid_until: it is before valid_from"},
		{"POST /passes", `{"plates":["A1"],"spaces":0}`, "spaces"},
		{"POST /passes", `{"plates":["A1"],"valid_to":"2090-01-01"}`, "valid_to"},
		{"PATCH /passes/AB123", `{"hours":["nights"]}`, "is not a stretch of time"},
		{"PATCH /passes/AB123", `{"swap_within":"25h"}`, "swap_within"},
		{"POST /passes/AB123/renew", `{"valid_until":"2089-01-01"}`, "already runs longer"},
		{"PATCH /passes/AB123", `{"valid_until":"01.02.2090"}`, "valid_until: write a date as"},
		{"PUT /blocklist/A1,B2", `{}`, "several plates"},
		{"PUT /blocklist/--", `{}`, "plate"},
		{"PUT /blocklist/A1", `{"until":"2090-02-30"}`, "not a date in the calendar"},
		{"GET /passes?status=valid", "", "status"},
		{"GET /blocklist?after=%00", "", "after"},
	} {
		o.ask(bad.route, bad.body).wantProblem(http.StatusUnprocessableEntity, bad.mentions)
	}
	o.ask("POST /passes/ZZ999/cancel", "").wantProblem(http.StatusNotFound, "ZZ999")
	call(t, o.Client, http.MethodGet, "/api/v1/lots/nowhere/passes", "").wantProblem(http.StatusNotFound, "nowhere")
	call(t, rig.Client{URL: o.URL}, http.MethodGet, "/api/v1/lots/central/passes/export", "").wantProblem(http.StatusUnauthorized)
	o.wantListed("/passes", "AB123")
	o.wantListed("/blocklist")
}

func TestPassesAndBlockedPlatesArePagedAndSearched(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.wantImported("/passes/import", "plate,holder,valid_from,valid_until\n"+
		"AA111,Ann Müller,2020-01-01,never\nBB222,Bo,2020-01-01,2020-12-31\nCC333;DD444,Cy MÜLLER,2090-01-01,never\n", rig.Merged{Added: 3})
	o.wantListed("/passes?plate=dd-444", "CC333+DD444")
	o.wantListed("/passes?plate=DD44")
	o.wantListed("/passes?q=d-44", "CC333+DD444")
	o.wantListed("/passes?q=m%C3%BCller", "AA111", "CC333+DD444")
	o.wantListed("/passes?q=m%C3%BCller&status=upcoming", "CC333+DD444")
	o.wantListed("/passes?status=ended&limit=1", "BB222")

	for _, plate := range []string{"京A1", "bb-222", "AA111"} {
		o.ask("PUT /blocklist/"+url.PathEscape(plate), "").want(http.StatusOK)
	}
	must(t, same("the blocked plate", o.ask("PUT /blocklist/BB222", `{"reason":"Owes a fee","until":"2020-01-31"}`).want(http.StatusOK).body,
		`{"plate":"BB222","reason":"Owes a fee","until":"2020-01-31T23:59:59+08:00","status":"ended"}`+"\n"))
	o.wantListed("/blocklist?status=active", "AA111", "京A1")
	o.wantListed("/blocklist?q=owes", "BB222")
	o.wantListed("/blocklist?plate=aa+111", "AA111")

	for list, last := range map[string]string{"/passes": "CC333+DD444", "/blocklist": "京A1"} {
		first, next := o.listed(list + "?limit=2")
		must(t, same("the first page of "+list, first, []string{"AA111", "BB222"}))
		o.wantListed(fmt.Sprintf("%s?limit=2&after=%s", list, url.QueryEscape(next)), last)
	}
	o.wantListed("/blocklist?after=" + url.QueryEscape("京A1"))

	o.ask("DELETE /blocklist/aa-111", "").want(http.StatusNoContent)
	o.ask("DELETE /blocklist/AA111", "").wantProblem(http.StatusNotFound, "AA111")
	o.wantListed("/blocklist", "BB222", "京A1")
}
