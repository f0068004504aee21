package booth

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
	"github.com/boomgate/boomgate/internal/web"
)

func (b *Booth) getStatus(w http.ResponseWriter, _ *http.Request) {
	web.JSON(w, b.Uplink.Status())
}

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
	now := b.Clock.Now().Wall
	stays, err := b.Journal.Search(wanted, limit+1)
	if err != nil {
		web.Problem(w, http.StatusInternalServerError, err.Error())
		return
	}
	web.JSON(w, stay.ListOf(stays, limit, now))
}

type laneJSON struct {
	ID         string           `json:"id"`
	Direction  config.Direction `json:"direction"`
	Turn       uint64           `json:"turn"`
	Car        *carJSON         `json:"car"`
	ArmingLoop lane.Loop        `json:"arming_loop,omitempty"`
	SafetyLoop lane.Loop        `json:"safety_loop,omitempty"`
	Position   lane.Position    `json:"arm_position,omitempty"`
	Behind     plate.Plate      `json:"behind,omitempty"`
	HeldUntil  time.Time        `json:"held_until,omitzero"`
	TicketURL  string           `json:"ticket_url,omitempty"`
}

type carJSON struct {
	Plate      plate.Plate      `json:"plate"`
	Stay       uuid.UUID        `json:"stay,omitzero"`
	Verdict    verdict.Verdict  `json:"verdict"`
	Due        money.Amount     `json:"due"`
	Currency   money.Currency   `json:"currency,omitempty"`
	Arm        lane.Arm         `json:"arm"`
	Read       string           `json:"read,omitempty"`
	Match      fact.Match       `json:"match,omitempty"`
	Candidates []plate.Plate    `json:"candidates,omitempty"`
	Picture    string           `json:"picture,omitempty"`
	Pass       verdict.Standing `json:"pass,omitempty"`
	Booking    bookingJSON      `json:"booking,omitzero"`
}

type bookingJSON struct {
	Standing verdict.Standing `json:"standing"`
	Zone     string           `json:"zone"`
	Bay      string           `json:"bay"`
	From     time.Time        `json:"from"`
	Until    time.Time        `json:"until"`
}

func (b *Booth) getLanes(w http.ResponseWriter, _ *http.Request) {
	var answer struct {
		Lanes []laneJSON `json:"lanes"`
	}
	for _, s := range b.Lanes() {
		shown := laneJSON{ID: s.ID, Direction: s.Direction, Turn: s.Turn, ArmingLoop: s.Arming, SafetyLoop: s.Safety, Position: s.Position, Behind: s.Behind.Plate}
		shown.HeldUntil, shown.TicketURL = s.Hold.Until.UTC(), b.ShowTicket(s.ID)
		if car := s.Car; car.Verdict != "" {
			shown.Car = &carJSON{
				Plate: car.Plate, Stay: car.Stay, Verdict: car.Verdict, Due: car.Due, Currency: car.Currency, Arm: cmp.Or(car.Arm, "down"),
				Read: car.Read.Text, Match: car.Match, Candidates: candidates(car), Picture: b.carPictureURL(s), Pass: car.Pass,
				Booking: bookingJSON{car.Booking.Standing, car.Booking.Zone, car.Booking.Bay, car.Booking.From, car.Booking.Until},
			}
		}
		answer.Lanes = append(answer.Lanes, shown)
	}
	web.JSON(w, answer)
}
