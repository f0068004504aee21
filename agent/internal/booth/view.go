package booth

import (
	"net/http"
	"strconv"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/sync/wire"
)

var boothPages = parsePages("page/booth.html", "page/dialogs.html", "page/lane.html")

type pageView struct {
	frame
	Status            wire.GateStatus
	HasLink, HasCloud bool
	// Free is empty for a lot with no capacity.
	Free      string
	Alarms    []alarmView
	Lanes     []laneView
	Recent    []eventView
	Search    searchView
	Review    reviewView
	Offers    []offerView
	MaxReason int
}

func (b *Booth) view(r *http.Request) pageView {
	f := b.frame(r)
	view := pageView{
		frame: f, Status: b.Uplink.Status(), HasLink: b.Uplink.Link != nil, HasCloud: b.Uplink.Sync,
		Recent: b.recent(f), Search: b.search(r.URL.Query().Get("plate"), f), Review: b.toReview(f), MaxReason: control.MaxReason,
	}
	view.Offers, _ = b.offers(f) // It fails only once the store is closed.
	if free := view.Status.Free; free != nil {
		view.Free = f.say("count_free", "Count", strconv.Itoa(*free))
	}
	for _, a := range view.Status.Alarms {
		view.Alarms = append(view.Alarms, b.viewAlarm(a, f))
	}
	for _, state := range b.Lanes() {
		view.Lanes = append(view.Lanes, b.viewLane(state, f))
	}
	return view
}
