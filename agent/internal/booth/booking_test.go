package booth

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/drivers"
)

func TestStaffSeeABookedCarsBay(t *testing.T) {
	atDesk(t, "", "", func(_ *testing.T, d *desk) {
		now, screen := time.Now(), d.screen()
		over := gatetest.Bay("AB123", now.Add(-2*time.Hour), now.Add(-20*time.Minute))
		over.Zone = "<b>Roof"
		d.Journal.Keep(gatetest.Booked(now, over), gatetest.Booked(now, gatetest.Bay("KLM481", now.Add(-2*time.Hour), now.Add(time.Hour))))
		screen.want(http.StatusOK, "GET /", "", "1 booked<")

		d.park("AB123")
		d.pullUp("AB123")
		screen.want(http.StatusOK, "GET /", "", "Bay B7, &lt;b&gt;Roof", "booking ended at 07:40", "5.00")
		d.screen("Accept-Language", "zh").want(http.StatusOK, "GET /", "", "车位 B7", "预约已于 07:40 结束")
		screen.want(http.StatusOK, "GET /api/v1/lanes", "", `"booking":{"standing":"ended","zone":`, `"bay":"B7"`)

		d.entry.Read(drivers.Read{Text: "KLM48I", Confidence: 1})
		synctest.Wait()
		screen.want(http.StatusOK, "GET /", "", "Bay B7, Arena", "if this is KLM481")

		time.Sleep(time.Minute)
		d.park("KLM4B1")
		d.pullUp("KLM4B1")
		screen.want(http.StatusOK, "GET /", "", "A pass or booking has the plate", "KLM481")
		time.Sleep(time.Minute)
		d.park("KLM481")
		screen.want(http.StatusOK, "GET /?plate=KLM481", "", `<span class="tag">Bay B7, Arena<`)
		d.pullUp("KLM481")
		screen.want(http.StatusOK, "GET /", "", "Left on a booking")
	})
}
