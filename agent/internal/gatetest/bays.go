package gatetest

import (
	"time"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Bay is a booking of bay B7 in the zone Arena, whose car may come half an hour early.
func Bay(p plate.Plate, from, until time.Time) pass.Bay {
	return pass.Bay{Plate: p, BayTerms: pass.BayTerms{
		Booking: ids.New(), Zone: "Arena", Name: "B7", Span: pass.Span{From: from, Until: until}, Early: 30 * time.Minute, Revision: 1,
	}}
}

// Booked is the cloud's fact for a booking.
func Booked(at time.Time, b pass.Bay) fact.Fact {
	header := fact.Header{ID: ids.New(), Lot: "central", At: at, ClockTrusted: true}
	return Must(fact.New(header, fact.Booked{BayTerms: b.BayTerms}, fact.Personal{Plate: b.Plate}))
}
