package privacy

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// PersonalData is all that a lot holds about one plate, with no other plate and no staff's names.
type PersonalData struct {
	Lot        string            `json:"lot"`
	Plate      plate.Plate       `json:"plate"`
	ExportedAt time.Time         `json:"exported_at"`
	Stays      []PersonalStay    `json:"stays" nullable:"false" doc:"In the order in which the cloud learned of them"`
	Passes     []PersonalPass    `json:"passes" nullable:"false" doc:"The passes that have the plate now. Earlier states are among the facts"`
	Bookings   []PersonalBooking `json:"bookings" nullable:"false" doc:"Paid or not, the latest first"`
	Blocklist  []rights.Block    `json:"blocklist" nullable:"false"`
	Facts      []PersonalFact    `json:"facts" nullable:"false" doc:"Those of none of its stays: refusals, changes to passes and the blocklist, and mentions in other cars' records"`
	SetAside   []string          `json:"set_aside" nullable:"false" doc:"The keys of unusable records that name the plate"`
}

type PersonalStay struct {
	stay.Summary
	Facts    []PersonalFact    `json:"facts" nullable:"false"`
	Payments []PersonalPayment `json:"payments" nullable:"false" doc:"Those that counted towards the fee"`
	Notices  []orders.Notice   `json:"notices" nullable:"false" doc:"Every online payment for its orders, whether or not it counted"`
	Refunds  []orders.Refund   `json:"refunds" nullable:"false"`
	Pictures []PersonalPicture `json:"pictures" nullable:"false"`
}

type PersonalPayment stay.Payment

// PersonalPicture is kept at a gate, never in the cloud.
type PersonalPicture struct {
	Side  string       `json:"side" enum:"entry,exit"`
	Gate  string       `json:"gate"`
	URL   string       `json:"url" doc:"Its path in this API"`
	State PictureState `json:"state" enum:"held,unknown" doc:"unknown where the gate could not be asked"`
}

type PictureState string

const (
	Held    PictureState = "held"
	Unknown PictureState = "unknown"
)

type PersonalPass struct {
	ID          uuid.UUID     `json:"id"`
	Status      rights.Status `json:"status"`
	Holder      string        `json:"holder,omitempty" doc:"Left out for a pass that has other plates"`
	OtherPlates int           `json:"other_plates"`
	Periods     []pass.Span   `json:"periods"`
}

type PersonalFact struct {
	ID     uuid.UUID       `json:"id"`
	At     time.Time       `json:"at"`
	Gate   string          `json:"gate,omitempty"`
	Kind   fact.Kind       `json:"kind"`
	Body   json.RawMessage `json:"body,omitempty" doc:"Left out for another car's fact, and for a booking's"`
	Read   string          `json:"read,omitempty" doc:"The camera's spelling of this plate"`
	Note   string          `json:"note,omitempty"`
	Holder string          `json:"holder,omitempty"`
}

// ShowFact leaves out what may be somebody else's. Of another car's fact, that is all but when it named the plate.
func ShowFact(f fact.Fact, p plate.Plate, own bool) PersonalFact {
	shown, who := PersonalFact{ID: f.ID, At: f.At, Gate: f.Gate, Kind: f.Body.Kind()}, f.Personal
	if spells(who.Read, p) {
		shown.Read = who.Read
	}
	// A booked fact has its booking's id and order. The rest of it is in the PersonalBooking.
	if own && shown.Kind != fact.KindBooked {
		var record struct{ Body json.RawMessage }
		_ = json.Unmarshal(f.Record(), &record) // It was decoded before.
		shown.Body, shown.Note = record.Body, who.Note
	}
	if slices.Equal(who.Plates, []plate.Plate{p}) {
		shown.Holder = who.Holder
	}
	return shown
}

// ShowStay lists the pictures that gates may have, as Unknown.
func ShowStay(lot string, s stay.Stay, facts []fact.Fact, now time.Time) PersonalStay {
	shown := PersonalStay{Summary: s.Summary(now), Payments: []PersonalPayment{}, Pictures: []PersonalPicture{}}
	for _, f := range facts {
		shown.Facts = append(shown.Facts, ShowFact(f, s.Plate, true))
	}
	slices.SortFunc(shown.Facts, func(a, b PersonalFact) int { return cmp.Or(a.At.Compare(b.At), slices.Compare(a.ID[:], b.ID[:])) })
	for _, payment := range s.Payments {
		shown.Payments = append(shown.Payments, PersonalPayment(payment))
	}
	seen := func(side string, passage stay.Passage) {
		if passage.Gate != "" && passage.Proof != stay.NotSeen {
			url := "/api/v1/lots/" + lot + "/stays/" + s.ID.String() + "/pictures/" + side
			shown.Pictures = append(shown.Pictures, PersonalPicture{side, passage.Gate, url, Unknown})
		}
	}
	if s.Entry != nil {
		seen("entry", *s.Entry)
	}
	if s.Exit != nil {
		seen("exit", s.Exit.Passage)
	}
	return shown
}

func ShowPass(p rights.Pass, now time.Time) PersonalPass {
	shown := PersonalPass{ID: p.ID, Status: p.Status(now), OtherPlates: len(p.Plates) - 1, Periods: p.Periods}
	if shown.OtherPlates == 0 {
		shown.Holder = p.Holder
	}
	return shown
}
