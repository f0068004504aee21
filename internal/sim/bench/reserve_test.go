package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/web"
)

func TestOnlyConfirmationsOfOneBayInOneSlotAreADoubleSale(t *testing.T) {
	told := func(slot, state, bay string) rig.Booking {
		return rig.Booking{Slot: slot, State: state, Bays: []rig.Pick{{Bay: bay}}}
	}
	all := []rig.Booking{told("one", confirmed, "A1"), told("two", confirmed, "A1"), told("one", "too_late", "A1"), told("one", "too_late", "A2")}
	if sold, twice := countSold(all); sold != 2 || twice != 0 {
		t.Errorf("%d sold and %d twice, want 2 and 0", sold, twice)
	}
	if sold, twice := countSold(append(all, all[0], all[0])); sold != 2 || twice != 1 {
		t.Errorf("%d sold and %d twice, want 2 and 1", sold, twice)
	}
}

func TestBuyersCatchACloudThatSellsABayTwice(t *testing.T) {
	var looks atomic.Int32
	careless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch step, bay, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/slot/"), "/"); step {
		case "map":
			if looks.Add(1) <= 30 {
				web.JSON(w, rig.BayMap{Rows: []string{"sf"}, Free: 1})
			} else {
				web.JSON(w, rig.BayMap{Rows: []string{"ss"}, Sold: 2})
			}
		case "hold":
			var asked struct{ Picks []rig.Pick }
			if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
				t.Error(err)
			}
			web.JSON(w, rig.Booking{Path: "/slot/booking/" + asked.Picks[0].Bay})
		case "booking":
			fmt.Fprintf(w, `{"checkout_url": "/slot/pay/%s"}`, bay)
		case "pay":
			web.JSON(w, rig.Booking{State: confirmed, Bays: []rig.Pick{{Bay: bay}}})
		}
	}))
	defer careless.Close()
	s, r := &sale{slots: []string{"/slot"}}, ReserveResult{}
	if err := s.run(t.Context(), careless.URL); err != nil {
		t.Fatal(err)
	}
	if err := s.audit(t.Context(), careless.URL, &r); err != nil || r.Attempts != 30 || r.Sold != 1 || r.DoubleSold != 1 {
		t.Errorf("the result is %+v: %v", r, err)
	}
}
