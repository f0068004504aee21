package paypage

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// shortestPart is the fewest characters that find anything but a whole plate.
	shortestPart = 4
	// mostPlates is the most that a search shows. One that would find more shows none.
	mostPlates = 5
)

// finding is what a search comes to.
type finding struct {
	// Text is what was typed.
	Text string
	// Miss says why nothing is offered.
	Miss  *phone.Note
	stays []stay.Stay
	// exact says that the first of the stays is a car inside whose whole plate or code was typed.
	exact bool
}

func inside(s stay.Stay) bool { return s.State() == stay.Inside }

// find runs the search in the address, if there is one. It offers only cars that are inside and, if wanted, debts.
func (v *visit) find(debts bool) (f finding, err error) {
	text := v.R.URL.Query().Get("plate")
	if strings.TrimSpace(text) == "" {
		return f, nil
	}
	f.Text = fmt.Sprintf("%.*s", plate.MaxText, strings.ToValidUTF8(text, ""))
	typed, err := v.readPlate(text)
	if err != nil || typed == "" {
		f.Miss = new(v.Note(phone.Caution, "not_a_plate", "Most", strconv.Itoa(plate.MaxLength)))
		return f, err
	}
	whole := []plate.Plate{typed}
	if code := plate.CodeOf(string(typed)); code != "" {
		whole = append(whole, code)
	}
	if f.stays, err = v.payable(whole, debts); err != nil {
		return f, err
	}
	if i := slices.IndexFunc(f.stays, inside); i >= 0 {
		f.exact = i == 0 && !slices.ContainsFunc(f.stays, func(s stay.Stay) bool { return s.Plate != f.stays[0].Plate })
		return f, nil
	}

	miss := v.Note(phone.Caution, "too_short", "Fewest", strconv.Itoa(shortestPart))
	if utf8.RuneCountInString(string(typed)) >= shortestPart {
		like, err := v.Ledger.PayableLike(v.Ctx, v.Lot.ID, typed, mostPlates+1)
		if err != nil {
			return f, err
		}
		if miss = v.Note(phone.Caution, "not_found"); len(like) > mostPlates {
			like, miss = nil, v.Note(phone.Caution, "too_many_cars")
		}
		others, err := v.payable(slices.DeleteFunc(like, func(p plate.Plate) bool { return p == typed }), debts)
		if err != nil {
			return f, err
		}
		f.stays = append(f.stays, others...)
	}
	if len(f.stays) == 0 {
		f.Miss = &miss
	}
	return f, nil
}

// payable lists the plates' stays, with the cars that are inside first.
func (v *visit) payable(plates []plate.Plate, debts bool) ([]stay.Stay, error) {
	var parked, owing []stay.Stay
	for _, p := range plates {
		stays, err := v.Ledger.Payable(v.Ctx, v.Lot.ID, p)
		if err != nil {
			return nil, err
		}
		for _, s := range stays {
			if inside(s) {
				parked = append(parked, s)
			} else if debts {
				owing = append(owing, s)
			}
		}
	}
	return append(parked, owing...), nil
}

// carView is a stay, as far as a stranger may see it.
type carView struct {
	// Detail is when a car entered, or the day of a debt.
	Plate, Detail, Path string
	// Parked is given only beside the fee.
	Parked string
	// Debt is its amount, for a stay that has ended.
	Debt string
}

func (v *visit) car(s stay.Stay) carView {
	c := carView{Plate: v.name(s.Plate), Path: v.stayPath(s.ID)}
	switch {
	case s.Exit != nil:
		c.Detail, c.Debt = v.Say("unpaid_visit", "Date", v.Date(s.Began())), s.Currency.Format(s.Due(v.Now))
	case s.Flat != nil:
		c.Detail = v.Say("no_entry_on_record")
	case s.Entry != nil:
		c.Detail = v.Say("entered", "Time", v.When(s.Entry.At))
	}
	return c
}

type searchView struct {
	finding
	Cars []carView
	// Waiting is the car at the barrier, where the lane's code was scanned. Lane says that it was.
	Waiting *carView
	Lane    bool
	// Bays is the page of the lot's bays, if any are on sale.
	Bays string
}

func (v *visit) search() error {
	f, err := v.find(true)
	if err != nil {
		return err
	}
	if f.exact {
		return v.offer(http.StatusOK, ledger.Stay{Stay: f.stays[0], Lot: v.Lot.ID})
	}
	view := searchView{finding: f}
	for _, s := range f.stays {
		view.Cars = append(view.Cars, v.car(s))
	}
	if f.Text == "" && v.Sales != nil {
		// Paying must not fail for the sake of a link.
		if open, _ := v.Sales.OnSale(v.Ctx, v.Lot.ID, 1); len(open) > 0 {
			view.Bays = v.Path("bays")
		}
	}
	return phone.Render(v.Visit, http.StatusOK, "search", view)
}

// lane never offers to pay. Whoever scans a printed code may be second in the queue, so it asks, and the answer names one stay.
func (v *visit) lane() error {
	gate, lane, err := v.laneInPath()
	if err == nil {
		err = v.Count(v.searches)
	}
	if err != nil {
		return err
	}
	waiting, err := v.Ledger.WaitingAt(v.Ctx, gate, lane)
	if err != nil {
		return err
	}
	view := searchView{Lane: true}
	if waiting != nil {
		view.Waiting = new(v.car(waiting.Stay))
	}
	return phone.Render(v.Visit, http.StatusOK, "search", view)
}

func (v *visit) laneInPath() (ledger.Gate, string, error) {
	gate, lane := ledger.Gate{ID: v.R.PathValue("gate"), Lot: v.Lot.ID}, v.R.PathValue("lane")
	if config.CheckID(gate.ID) != nil || config.CheckID(lane) != nil {
		return gate, lane, ledger.ErrNotFound
	}
	return gate, lane, nil
}
