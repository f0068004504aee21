package stay_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

func slot(from, until int) pass.Bay {
	return pass.Bay{BayTerms: pass.BayTerms{Booking: ids.New(), Name: "B7", Span: pass.Span{From: minute(from), Until: minute(until)}}}
}

func booked(s stay.Stay, bays ...pass.Bay) stay.Stay {
	s.Bays = pass.InForce(bays)
	return s
}

func TestWhatBookingsLeaveToPay(t *testing.T) {
	early, cancelled := slot(30, 999), slot(0, 999)
	early.Early, cancelled.Withdrawn = 30*time.Minute, minute(100)
	grace := func(r *tariff.Tariff) { r.Free = 15 * time.Minute }
	for name, test := range map[string]struct {
		stay stay.Stay
		want money.Amount
	}{
		"to the minute":                     {booked(fold(entered), slot(0, 150)), 0},
		"a minute over":                     {booked(fold(entered), slot(0, 149)), 500},
		"over, within the free time":        {withRules(booked(fold(entered), slot(0, 140)), grace), 0},
		"as early as is allowed":            {booked(fold(entered), early), 0},
		"early and late":                    {booked(fold(entered), slot(10, 140)), 1000},
		"never dearer than with no booking": {booked(fold(entered), slot(1, 2), slot(3, 4), slot(5, 6)), 1500},
		"cancelled":                         {booked(fold(entered), cancelled), 500},
		"after a pass":                      {booked(covered(fold(entered), passUntil(60)), slot(60, 150)), 0},
		"and a validation":                  {booked(fold(entered, anHour), slot(0, 60)), 500},
	} {
		if due := test.stay.Due(minute(150)); due != test.want {
			t.Errorf("%s: it owes %d, want %d", name, due, test.want)
		}
	}
}

func TestABillIsLoweredForABookingThatItsGateHadNotHeardOf(t *testing.T) {
	release := func(known stay.Stay) stay.Stay {
		return fold(entered, at(150, known.Close("out", fact.ReasonOffline, minute(150))))
	}
	bay := slot(0, 100)
	if rebilled, lower := booked(release(fold(entered)), bay).Rebill(); !lower || rebilled.Charged != 500 || rebilled.Covered != 1000 || !rebilled.ByBooking() {
		t.Errorf("got %+v, %v", rebilled, lower)
	}
	knowing := release(booked(fold(entered), bay))
	bay.Withdrawn = minute(-5)
	if rebilled, lower := booked(knowing, bay).Rebill(); lower || knowing.Due(minute(999)) != 500 {
		t.Errorf("a cancellation that the gate had not heard of rebills as %+v", rebilled)
	}
}

func TestBookingsCoverTheirOwnMinutesAndNoOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var bays []pass.Bay
		covers := map[int]bool{}
		for _, from := range rapid.SliceOfN(rapid.IntRange(-30, 130), 0, 4).Draw(t, "starts") {
			until := from + rapid.IntRange(1, 60).Draw(t, "length")
			bays = append(bays, slot(from, until))
			for m := max(from, 0); m < min(until, 120); m++ {
				covers[m] = true
			}
		}
		s := withRules(booked(fold(entered), bays...), func(r *tariff.Tariff) { r.Steps = []tariff.Step{{Every: time.Minute, Price: 1}} })
		if due := s.Due(minute(120)); int(due) != 120-len(covers) {
			t.Fatalf("it owes for %d minutes, with %d of 120 booked", due, len(covers))
		}
	})
}
