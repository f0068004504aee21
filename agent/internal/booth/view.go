package booth

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	recentRows = 8
	// recentFacts is enough of the feed to hold that many cars.
	recentFacts = 8 * recentRows
	foundRows   = 20
)

type pageView struct {
	Lot, Time         string
	Status            wire.GateStatus
	HasLink, HasCloud bool
	Lanes             []laneView
	Recent            []eventView
	Search            searchView
	MaxReason         int
}

type laneView struct {
	lane.State
	Words, ArmWords phrase
	Fee             string
	// Cash is nil unless there is cash to take.
	Cash *cashView
}

type cashView struct {
	Stay   uuid.UUID
	Plate  plate.Plate
	Amount money.Amount
	Fee    string
}

type eventView struct {
	at               time.Time
	Time, Lane, What string
	Plate            plate.Plate
}

type searchView struct {
	Text, Problem string
	Asked, More   bool
	Stays         []stayView
}

type stayView struct {
	Plate               plate.Plate
	Entered, Left, Paid string
	Cash                *cashView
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
		Recent: b.recent(now), Search: b.search(r.URL.Query().Get("plate"), now), MaxReason: control.MaxReason,
	}
	for _, state := range b.Lanes() {
		view.Lanes = append(view.Lanes, viewLane(state))
	}
	return view
}

func viewLane(state lane.State) laneView {
	car := state.Car
	view := laneView{State: state, Words: verdictWords[car.Verdict], ArmWords: armWords[car.Arm]}
	if car.Due > 0 {
		view.Fee = car.Currency.Format(car.Due)
	}
	if car.Waiting() {
		view.Cash = cashFor(car.Stay, car.Plate, car.Due, car.Currency)
	}
	return view
}

func cashFor(id uuid.UUID, p plate.Plate, due money.Amount, currency money.Currency) *cashView {
	if due <= 0 {
		return nil
	}
	return &cashView{Stay: id, Plate: p, Amount: due, Fee: currency.Format(due)}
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

func (b *Booth) search(text string, now moment) searchView {
	view := searchView{Text: text, Asked: text != ""}
	if !view.Asked {
		return view
	}
	var stays []stay.Stay
	wanted, err := plate.ParseSearch(text)
	if err == nil {
		stays, err = b.Journal.Search(wanted, foundRows+1)
	}
	if err != nil {
		view.Problem = err.Error()
	}
	view.More = len(stays) > foundRows
	for _, s := range stays[:min(len(stays), foundRows)] {
		row := stayView{Plate: s.Plate, Entered: "No entry", Left: "Inside", Cash: cashFor(s.ID, s.Plate, s.Due(now.Time), s.Currency)}
		if s.Entry != nil {
			row.Entered = now.write(s.Entry.At)
		}
		if s.Exit != nil {
			row.Left = now.write(s.Exit.At)
		}
		if s.Exit != nil && s.Exit.Reason == fact.ReasonMissed {
			row.Left = "Not seen"
		}
		if s.Paid > 0 {
			row.Paid = s.Currency.Format(s.Paid)
		}
		view.Stays = append(view.Stays, row)
	}
	return view
}
