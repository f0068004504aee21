package baypage

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzhttp"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/web"
)

// The queries of a slot's page: the bays that are picked, and those that the driver has just lost. Anyone can write them.
const bayQuery, lostQuery = "bay", "lost"

type mapView struct {
	heading
	Notes []phone.Note
	// Holds are this phone's own, which the map shows as it does anyone's.
	Holds         []entry
	Path          string
	Revision      int64
	Most, Columns int
	Kinds         []kindView
	Rows          []rowView
	// Money is the least amount, such as "0.01 CNY". The script writes totals to match.
	Money string
}

type kindView struct {
	Kind        bays.Kind
	Name, Price string
	Amount      money.Amount
	Free        int
}

type rowView struct {
	Label string
	Cells []cellView
}

// cellView is zero for a gap.
type cellView struct {
	bays.Cell
	Name, State string
	Picked      bool
}

var states = map[bays.Status]string{bays.BayFree: "free", bays.BayHeld: "held", bays.BaySold: "sold", bays.Unoffered: "off"}

// compress shrinks a map, which repeats itself, some thirty times. The jitter keeps its length from telling of a booking's address.
var compress, _ = gzhttp.NewWrapper(gzhttp.RandomJitter(64, 0, false)) // The option is valid.

func (v *visit) showSlot(m *bays.Map) (err error) {
	switch {
	case v.WantsJSON():
		slot := slotAsJSON(m)
		slot.Layout = m.Slot.Layout
		web.JSON(v.W, slot)
		return nil
	case m.State != bays.SlotOnSale:
		return v.showOffSale(m)
	}
	view, err := v.drawMap(m)
	if err != nil {
		return err
	}
	compress(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		page := *v.Visit
		page.W = w
		err = phone.Render(&page, http.StatusOK, "map", view)
	}))(v.W, v.R)
	return err
}

func (v *visit) showOffSale(m *bays.Map) error {
	return phone.Render(v.Visit, http.StatusOK, "off-sale", mapView{heading: v.slotHeading(m.Slot), Notes: []phone.Note{v.offSale(m)}})
}

func (v *visit) drawMap(m *bays.Map) (mapView, error) {
	slot, query := m.Slot, v.R.URL.Query()
	view := mapView{
		heading: v.slotHeading(slot), Path: v.slotPath(slot.ID), Revision: m.Revision, Most: m.Limits.Bays,
		Columns: slot.Layout.Columns(), Rows: make([]rowView, len(slot.Layout.Rows)), Money: slot.Currency.Format(1),
	}
	for r, row := range slot.Layout.Rows {
		view.Rows[r] = rowView{row.Label, make([]cellView, len(row.Cells))}
	}
	picked, drawn, free := namedIn(m, query[bayQuery]), map[bays.Kind]bool{}, map[bays.Kind]int{}
	for bay := range slot.Layout.Bays() {
		status := m.At(bay)
		view.Rows[bay.Row].Cells[bay.Column] = cellView{bay.Cell, bay.Name, states[status], status == bays.BayFree && slices.Contains(picked, bay.Name)}
		if drawn[bay.Kind] = true; status == bays.BayFree {
			free[bay.Kind]++
		}
	}
	for _, kind := range bays.Kinds {
		if price, priced := slot.Prices[kind]; priced && drawn[kind] {
			view.Kinds = append(view.Kinds, kindView{kind, v.kindName(kind), v.price(price, slot.Currency), price, free[kind]})
		}
	}
	view.Notes = v.mapNotes(m, query)
	mine, err := v.myBookings()
	for _, b := range mine {
		if b.Slot == slot.ID && b.State == bays.Held {
			view.Holds = append(view.Holds, entry{Path: v.bookingPath(b.ID), Lead: v.Say("you_hold", "Bays", v.list(b.Names()))})
		}
	}
	return view, err
}

func (v *visit) mapNotes(m *bays.Map, query url.Values) (notes []phone.Note) {
	if lost := namedIn(m, query[lostQuery]); len(lost) > 0 {
		notes = append(notes, v.Note(phone.Trouble, "lost", "Bays", v.list(lost)))
	} else if picked := len(namedIn(m, query[bayQuery])); picked > m.Limits.Bays {
		notes = append(notes, v.Note(phone.Caution, "too_many_bays", "Most", strconv.Itoa(m.Limits.Bays)))
	}
	switch {
	case m.Free > 0:
	case m.Held > 0:
		notes = append(notes, v.Note(phone.Caution, "all_held"))
	default:
		notes = append(notes, v.Note(phone.Caution, "sold_out"))
	}
	return notes
}

// namedIn keeps the names that are a slot's bays, each once. It stops just past the most that a booking may have.
func namedIn(m *bays.Map, names []string) (known []string) {
	for _, name := range names[:min(len(names), m.Limits.Bays+1)] {
		if _, drawn := m.Slot.Layout.Bay(name); drawn && !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	return known
}

// backToMap keeps the picks that are not lost.
func (v *visit) backToMap(m *bays.Map, picked, lost []string) string {
	query := url.Values{lostQuery: lost, bayQuery: slices.DeleteFunc(slices.Clone(picked), func(name string) bool { return slices.Contains(lost, name) })}
	return (&url.URL{Path: v.slotPath(m.Slot.ID), RawQuery: query.Encode()}).String()
}
