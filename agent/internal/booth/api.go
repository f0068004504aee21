package booth

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
	"github.com/boomgate/boomgate/internal/web"
)

func (b *Booth) getStatus(w http.ResponseWriter, _ *http.Request) { web.JSON(w, b.Uplink.Status()) }

func (b *Booth) getStays(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(stay.MaxListed)))
	if err != nil || limit < 1 || limit > stay.MaxListed {
		web.Problem(w, http.StatusUnprocessableEntity, fmt.Sprintf("limit: use 1 to %d", stay.MaxListed))
		return
	}
	wanted, err := plate.ParseSearch(query.Get("plate"))
	if err != nil {
		web.Problem(w, http.StatusUnprocessableEntity, "plate: "+err.Error())
		return
	}
	stays, err := b.Journal.Search(wanted, limit+1)
	if err != nil {
		web.Problem(w, http.StatusInternalServerError, err.Error())
		return
	}
	web.JSON(w, stay.ListOf(stays, limit, b.Clock.Now().Wall))
}

type laneJSON struct {
	ID         string           `json:"id"`
	Direction  config.Direction `json:"direction"`
	Turn       uint64           `json:"turn"`
	Car        *carJSON         `json:"car"`
	ArmingLoop lane.Loop        `json:"arming_loop,omitempty"`
	SafetyLoop lane.Loop        `json:"safety_loop,omitempty"`
}

type carJSON struct {
	Plate    plate.Plate     `json:"plate"`
	Stay     uuid.UUID       `json:"stay,omitzero"`
	Verdict  verdict.Verdict `json:"verdict"`
	Due      money.Amount    `json:"due"`
	Currency money.Currency  `json:"currency,omitempty"`
	Arm      lane.Arm        `json:"arm"`
}

func (b *Booth) getLanes(w http.ResponseWriter, _ *http.Request) {
	var answer struct {
		Lanes []laneJSON `json:"lanes"`
	}
	for _, s := range b.Lanes() {
		shown := laneJSON{ID: s.ID, Direction: s.Direction, Turn: s.Turn, ArmingLoop: s.Arming, SafetyLoop: s.Safety}
		if car := s.Car; car.Verdict != "" {
			shown.Car = &carJSON{car.Plate, car.Stay, car.Verdict, car.Due, car.Currency, cmp.Or(car.Arm, "down")}
		}
		answer.Lanes = append(answer.Lanes, shown)
	}
	web.JSON(w, answer)
}

func (b *Booth) postCash(w http.ResponseWriter, r *http.Request) {
	id, err := uuid.Parse(r.PathValue("stay"))
	if err != nil {
		refuse(w, control.ErrNoStay)
		return
	}
	cash, ok := web.ReadJSON[struct {
		Amount money.Amount `json:"amount"`
	}](w, r)
	if !ok {
		return
	}
	summary, err := b.TakeCash(id, cash.Amount)
	if err != nil {
		refuse(w, err)
		return
	}
	web.JSON(w, summary)
}

func (b *Booth) postOpen(w http.ResponseWriter, r *http.Request) {
	open, ok := web.ReadJSON[struct {
		Reason string  `json:"reason"`
		Turn   *uint64 `json:"turn"`
		Test   bool    `json:"test"`
	}](w, r)
	if !ok {
		return
	}
	if err := b.Open(r.Context(), r.PathValue("lane"), lane.Open(open)); err != nil {
		refuse(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, control.ErrNoLane), errors.Is(err, control.ErrNoStay):
		status = http.StatusNotFound
	case errors.Is(err, control.ErrNoReason):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, control.ErrStale), errors.Is(err, control.ErrNotDue):
		status = http.StatusConflict
	}
	web.Problem(w, status, err.Error())
}
