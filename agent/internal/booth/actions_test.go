package booth

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

func (c *caller) exitTurn() uint64 {
	var answer struct{ Lanes []laneJSON }
	gatetest.Check(c.t, json.Unmarshal(c.want(http.StatusOK, "GET /api/v1/lanes", "").Body.Bytes(), &answer))
	return answer.Lanes[1].Turn
}

// twice sends a request two times, and checks the kinds of the facts that then name the caller.
func (c *caller) twice(by, route, body string, want ...fact.Kind) {
	c.t.Helper()
	before := len(c.facts())
	body = strings.Replace(body, "TURN", fmt.Sprint(`"turn":`, c.exitTurn()), 1)
	answer := httptest.NewRecorder()
	c.handler.ServeHTTP(answer, c.request(route, body))
	c.handler.ServeHTTP(httptest.NewRecorder(), c.request(route, body))
	var got []fact.Kind
	facts := c.facts()
	for _, f := range slices.Backward(facts[:len(facts)-before]) {
		if f.Personal.By == by {
			got = append(got, f.Body.Kind())
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || answer.Code >= http.StatusMultipleChoices {
		c.t.Fatalf("%s %s: %d %s\n%s", route, body, answer.Code, answer.Body, diff)
	}
}

func TestEveryActionIsDoneOnceAndNamesItsPerson(t *testing.T) {
	atDesk(t, "", deskStaff+"\ncapacity = 50\n"+`validation = [{ id = "cafe", amount = "1.00" }]`, func(_ *testing.T, d *desk) {
		ann, sam := d.screen().as("Ann Li"), d.tablet().as("Sam")
		const out = "/api/v1/lanes/out/"
		car := d.park("AB123")
		ann.twice("Ann Li", "POST "+car+"/plate", `{"plate":"XY789"}`, fact.KindCorrected)
		ann.twice("Ann Li", "PUT "+car+"/validations/cafe", "", fact.KindValidated)
		sam.twice("Sam", "POST "+car+"/waive", `{"amount":400,"due":900,"reason":"late tow"}`, fact.KindWaived)
		ann.twice("Ann Li", "POST "+car+"/cash", `{"amount":500}`, fact.KindPaid)
		sam.twice("Sam", "POST "+car+"/extend", `{"leave_by":"9:00","reason":"flat tyre"}`, fact.KindExtended)
		d.pullUp("QQ555")
		ann.twice("Ann Li", "POST "+out+"identify", `{"plate":"XY789",TURN}`, fact.KindIdentified, fact.KindExited)
		ann.twice("Ann Li", "POST "+car+"/unmatch", `{}`, fact.KindUndone, fact.KindExited)
		d.pullUp("LOST1")
		ann.twice("Ann Li", "POST "+out+"entry", `{"entered_at":"5:30",TURN}`, fact.KindEntered)
		ann.want(http.StatusOK, "GET /api/v1/stays?plate=LOST1", "", `"entered_at":"1999-12-31T21:30:00Z"`, `"due":1500`)
		ann.twice("Ann Li", "POST "+out+"open", `{"reason":"receipt",TURN}`, fact.KindExited)
		ann.twice("Ann Li", "POST /api/v1/count", `{"cars":7}`, fact.KindCounted)
		sam.twice("Sam", "PUT "+out+"hold", `{"until":"10:00","reason":"concert"}`, fact.KindHeld)
		ann.want(http.StatusOK, "GET /api/v1/lanes", "", `"held_until":"2000-01-01T02:00:00Z"`)
		sam.twice("Sam", "DELETE "+out+"hold", "", fact.KindHeld)

		missed := gatetest.NewVisit("OLD1")
		d.Journal.Keep(missed.Entered(time.Now().Add(-time.Hour)), missed.Fact(time.Now(), fact.Exited{Reason: fact.ReasonMissed, Review: 900}))
		ann.twice("Ann Li", "POST /api/v1/stays/"+missed.ID.String()+"/review", `{"amount":900}`, fact.KindReviewed)
	})
}

func TestRefusalsNameTheirCauseInTheReadersLanguage(t *testing.T) {
	atDesk(t, "", deskStaff, func(t *testing.T, d *desk) {
		car, paid := "POST "+d.park("AB123"), "POST "+d.park("PAID1")
		const hold, entry = "PUT /api/v1/lanes/out/hold", "POST /api/v1/lanes/out/entry"
		ann, sam := d.screen().as("Ann Li"), d.screen().as("Sam")
		ann.want(http.StatusOK, paid+"/cash", `{"amount":1000}`)
		d.pullUp("AB123")
		before := len(d.facts())
		for _, test := range []struct {
			who                 *caller
			status              int
			route, body, en, zh string
		}{
			{ann, 403, car + "/waive", `{"amount":1000,"due":1000,"reason":"x"}`, "only a supervisor", "只有主管"},
			{ann, 403, paid + "/extend", `{"leave_by":"9:00","reason":"x"}`, "only a supervisor", "只有主管"},
			{ann, 403, hold, `{"until":"9:00","reason":"x"}`, "only a supervisor", "只有主管"},
			{ann, 403, "DELETE /api/v1/lanes/out/hold", "", "only a supervisor", "只有主管"},
			{ann, 409, car + "/cash", `{"amount":500}`, "the fee is now 10.00 CNY", "费用现为 10.00 CNY"},
			{ann, 409, entry, `{"entered_at":"7:00"}`, "no car without an entry", "无入场记录"},
			{ann, 422, entry, `{"entered_at":"2000-01-01 9:00"}`, "later than now", "不能晚于现在"},
			{ann, 422, entry, `{"entered_at":"1999-12-01 9:00"}`, "before 1999-12-18 08:00", "不能早于"},
			{sam, 422, car + "/waive", `{"amount":1001,"due":1000,"reason":"x"}`, "at most 10.00 CNY", "不超过"},
			{sam, 422, car + "/waive", `{"amount":-1,"due":1000,"reason":"x"}`, "more than 0", "大于 0"},
			{sam, 422, car + "/waive", `{"amount":1000,"due":1000,"reason":" "}`, "give a reason", "请填写原因"},
			{sam, 422, car + "/waive", `{"amount":1000,"reason":"x"}`, "due: give one", "请给出金额"},
			{sam, 409, car + "/extend", `{"leave_by":"9:00","reason":"x"}`, "has not paid", "尚未缴费"},
			{sam, 409, paid + "/extend", `{"leave_by":"8:10","reason":"x"}`, "already stay until 2000-01-01 08:15", "本已可以"},
			{sam, 422, hold, `{"until":"7:55","reason":"x"}`, "2000-01-02 07:55 is not within the next 18 hours", "18 小时"},
			{sam, 422, hold, `{"until":"0001-01-01T00:00:00Z","reason":"x"}`, "such as 14:30", "例如 14:30"},
			{sam, 404, "PUT /api/v1/lanes/side/hold", `{"until":"9:00","reason":"x"}`, "no such lane", "没有这条车道"},
		} {
			test.who.want(test.status, test.route, test.body, test.en)
			test.who.want(test.status, test.route+"?lang=zh", test.body, test.zh)
		}
		if len(d.facts()) != before {
			t.Error("something that was refused was recorded")
		}
	})
}

func TestNamesNotesAndPlatesStayText(t *testing.T) {
	const markup = `</title>"'><script>x</script>{{.}}[fee]`
	atDesk(t, "", strings.Replace(deskStaff, `"Sam"`, fmt.Sprintf("%q", markup), 1), func(t *testing.T, d *desk) {
		sam := d.screen().as(markup)
		d.park("AB123")
		d.exit.Read(drivers.Read{Text: markup, Confidence: 1})
		sam.want(http.StatusNoContent, "PUT /api/v1/lanes/out/hold", fmt.Sprintf(`{"until":"9:00","reason":%q}`, markup))
		d.Alarms.Raise(alarm.Alarm{Code: alarm.Camera, Subject: markup, Text: "Broken (" + markup + ")."})
		for _, route := range []string{"GET /", "GET /?lang=zh", "GET /sign-in", "GET /?plate=%3Cscript%3Ex"} {
			if page := sam.want(http.StatusOK, route, "", html.EscapeString(markup)).Body.String(); strings.Contains(page, "<script>x") {
				t.Errorf("%s has markup: %s", route, page)
			}
		}
	})
}

func TestAlarmsAreWordedByTheirCode(t *testing.T) {
	for _, test := range []struct {
		raised wire.Alarm
		want   alarmView
	}{
		{wire.Alarm{Code: "arm", Subject: "out/limits", Text: "Stuck."}, alarmView{Advice: "车道“out”的道闸卡在中途，或限位开关故障。"}},
		{wire.Alarm{Code: "pictures", Text: "Not kept (disk (sda) full). Call."}, alarmView{Advice: "车辆图片无法保存。", Cause: "disk (sda) full"}},
		{wire.Alarm{Code: "later", Text: "From a later version."}, alarmView{Advice: "From a later version."}},
	} {
		if got := new(Booth).viewAlarm(test.raised, frame{Language: config.Chinese}); got != test.want {
			t.Errorf("%+v is shown as %+v", test.raised, got)
		}
	}
}

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, gatetest.Standard.Zone)
	for want, spellings := range map[string][]string{
		"03-01 08:05 03-02 08:05": {"8:05", "08.05", "0805", "805", " 8 05 ", "８：０５", "8点05分", "8h05", "8:05 AM"},
		"02-28 20:00 03-01 20:00": {"20", "20:00", "8pm", "20点"},
		"03-01 00:30 03-02 00:30": {"0:30", "12:30am"},
		"02-27 08:05 02-27 08:05": {"2026-02-27 8:05", "2026-02-27T08:05", "2026-02-27T00:05:00Z"},
		"":                        {"", "8:5", "24:00", "8:60", "13pm", "2026-02-30 8:00", "soon", "-1"},
	} {
		for _, typed := range spellings {
			var got []string
			for _, towards := range []side{past, future} {
				if at, err := readTime(typed, now, towards); err == nil {
					got = append(got, at.In(now.Location()).Format("01-02 15:04"))
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q is read as %v, want %s", typed, got, want)
			}
		}
	}
}
