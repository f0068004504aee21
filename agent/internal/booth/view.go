package booth

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	recentRows = 8
	// recentFacts is enough of the feed to hold that many cars.
	recentFacts = 8 * recentRows
)

type pageView struct {
	Lot, Time         string
	Status            wire.GateStatus
	HasLink, HasCloud bool
	Lanes             []laneView
	Recent            []eventView
	Search            searchView
	Review            reviewView
	Offers            []offerView
	MaxReason         int
}

type eventView struct {
	at               time.Time
	Time, Lane, What string
	Plate            plate.Plate
}

// moment is the time at the lot, by which other times are written.
type moment struct{ time.Time }

func (now moment) write(t time.Time) string {
	if t = t.In(now.Location()); t.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2 Jan 15:04")
}

func (b *Booth) view(r *http.Request) pageView {
	policy := b.Policy()
	now := moment{b.Clock.Now().Wall.In(policy.Zone)}
	view := pageView{
		Lot: cmp.Or(policy.Name, "Boomgate"), Time: now.write(now.Time), Status: b.Uplink.Status(),
		HasLink: b.Uplink.Link != nil, HasCloud: b.Uplink.Sync,
		Recent: b.recent(now), Search: b.search(r.URL.Query().Get("plate"), now), Review: b.toReview(now), MaxReason: control.MaxReason,
	}
	view.Offers, _ = b.offers() // It fails only once the store is closed.
	for _, state := range b.Lanes() {
		view.Lanes = append(view.Lanes, b.viewLane(state, now))
	}
	return view
}

func (b *Booth) recent(now moment) (events []eventView) {
	facts, err := b.Journal.Store.Tail(recentFacts)
	if err != nil {
		return []eventView{{What: err.Error()}}
	}
	for _, f := range facts {
		if laneID, what := describe(f); what != "" {
			if f.Gate != b.Gate.ID && laneID != "" {
				laneID = f.Gate + " / " + laneID
			}
			events = append(events, eventView{at: f.At, Time: now.write(f.At), Lane: laneID, What: what, Plate: f.Personal.Plate})
		}
	}
	slices.SortStableFunc(events, func(a, b eventView) int { return b.at.Compare(a.at) })
	return events[:min(len(events), recentRows)]
}
