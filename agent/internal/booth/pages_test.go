package booth

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// stream returns the first second of a page's updates.
func (c *caller) stream(path string) string {
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
	defer cancel()
	answer, request := httptest.NewRecorder(), c.request("GET "+path, "").WithContext(ctx)
	request.Header.Set("Accept", "text/event-stream")
	c.handler.ServeHTTP(answer, request)
	return answer.Body.String()
}

func TestAWaitingCarShowsOnThePagesAwayFromTheLanes(t *testing.T) {
	atDesk(t, "", deskStaff, func(t *testing.T, d *desk) {
		d.park("AB123")
		d.pullUp("AB123")
		for _, path := range []string{"/shift", "/shift/any", "/sign-in"} {
			if got := d.screen().stream(path); !strings.Contains(got, "Exit AB123 Unpaid") || !strings.Contains(got, "data-calls") {
				t.Errorf("%s gives the booth %s", path, got)
			}
			if got := d.tablet().stream(path); strings.Contains(got, "AB123") {
				t.Errorf("%s gives a stranger %s", path, got)
			}
		}
		if got := d.tablet().as("Sam").stream("/shift"); !strings.Contains(got, "AB123") {
			t.Errorf("a tablet that is signed in is given %s", got)
		}
	})
}

func TestALaneIsNotShownHeldOnceItsBoardHasLetGo(t *testing.T) {
	atDesk(t, "", "", func(t *testing.T, d *desk) {
		shownHeld := func(want bool) {
			t.Helper()
			synctest.Wait()
			page := d.screen().want(http.StatusOK, "GET /", "", "Held open until").Body.String()
			if strings.Contains(page, ">Held open<") != want || strings.Contains(page, "is not being held") == want {
				t.Errorf("the arm is held: %v, but the page is %s", want, page)
			}
		}
		d.screen().want(http.StatusNoContent, "PUT /api/v1/lanes/out/hold", `{"until":"9:00","reason":"concert"}`)
		shownHeld(true)
		d.board.Health(errors.New("unplugged"))
		d.board.Health(nil)
		shownHeld(false)
		d.pullUp("AB123")
		shownHeld(true)
	})
}

func TestAnExitThatTheCloudJoinedKeepsItsPicture(t *testing.T) {
	atDesk(t, "", "", func(_ *testing.T, d *desk) {
		d.exit.Read(drivers.Read{Text: "AB123", Confidence: 1, Picture: []byte("\xff\xd8\xffcar")})
		d.screen().want(http.StatusNoContent, "POST /api/v1/lanes/out/open", `{"reason":"receipt"}`)
		synctest.Wait()
		orphan, visit := gatetest.Visit{ID: d.Journal.Latest("AB123").ID}, gatetest.NewVisit("AB123")
		d.Journal.Keep(visit.Entered(time.Now().Add(-time.Hour)), orphan.Fact(time.Now(), fact.Joined{To: visit.ID}),
			visit.Fact(time.Now(), fact.Exited{Reason: fact.ReasonStaff, JoinedFrom: orphan.ID}))
		picture := "/api/v1/stays/" + visit.ID.String() + "/pictures/exit"
		d.screen().want(http.StatusOK, "GET /?plate=AB123", "", picture)
		d.screen().want(http.StatusOK, "GET "+picture, "", "car")
	})
}
