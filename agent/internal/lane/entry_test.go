package lane_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func TestEntryRecordsTheTariffAndTheCamerasSpelling(t *testing.T) {
	y := newYard(t, config.Entry)
	draft := y.expect(lane.Read{Plate: "AB12", Text: "ab-12"}, "entered pulse").Record[0]
	if want := (fact.Entered{Lane: "one", Tariff: gatetest.Standard.Hash, Currency: "CNY", StaleAfter: gatetest.Standard.StaleAfter}); draft.Body != want {
		t.Errorf("recorded %+v, want %+v", draft.Body, want)
	}
	if want := (fact.Personal{Plate: "AB12", Read: "ab-12"}); !reflect.DeepEqual(draft.Personal, want) {
		t.Errorf("recorded %+v, want %+v", draft.Personal, want)
	}
	y.expectCar("AB12", verdict.Admitted, 0)

	y.pass(30 * time.Second)
	y.expect(look, "")
	y.expectCar("", "", 0)
}

func TestEntryWithNoLotFileIsFree(t *testing.T) {
	y := newYard(t, config.Entry)
	y.world.Policy = policy.None()
	y.expect(read("A1"), "entered pulse")
	y.Direction, y.world.Policy = config.Exit, gatetest.Standard
	y.restart()
	y.pass(5 * time.Hour)
	y.expect(read("A1"), "exited:free pulse")
}

func TestACarThatLingersInViewGetsOnePulse(t *testing.T) {
	y := newYard(t, config.Entry)
	y.expect(read("A1"), "entered pulse")
	y.expect(read("B2"), "entered pulse")
	for range 100 {
		y.pass(repeatWindow - time.Second)
		y.expect(read("A1"), "")
		y.expect(read("B2"), "")
		y.expect(look, "")
	}
}

func TestEnteringAgain(t *testing.T) {
	for name, test := range map[string]struct {
		meanwhile func(*yard)
		want      string
		stays     []stay.State
	}{
		"the arm came down before it moved": {
			func(y *yard) { y.pass(repeatWindow) }, "opened:read_again pulse", []stay.State{stay.Inside}},
		"the agent died before the pulse": {
			func(y *yard) { y.restart(); y.expect(look, ""); y.expect(loopOn, "") }, "opened:read_again pulse", []stay.State{stay.Inside}},
		"its exit was missed": {
			func(y *yard) { y.pass(10 * time.Minute) }, "exited:missed entered pulse", []stay.State{stay.Inside, stay.Left}},
		"it left within the repeat window": {
			func(y *yard) {
				y.pass(time.Second)
				y.land(gatetest.Visit{ID: y.Car.Stay, Plate: "A1"}.Exited(y.world.Now))
			}, "entered pulse", []stay.State{stay.Inside, stay.Left}},
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, config.Entry)
			y.expect(read("A1"), "entered pulse")
			first := y.Car.Stay
			test.meanwhile(y)
			y.expect(read("A1"), test.want)
			y.expectStays(test.stays...)
			if s := y.stay(first); s.Exit != nil && s.Due(y.world.Now) != 0 {
				t.Errorf("the first stay is billed %d", s.Due(y.world.Now))
			}
		})
	}
}

func TestACarThatCannotBeRecordedStaysOutside(t *testing.T) {
	y := newYard(t, config.Entry)
	y.diskFull = true
	y.expect(read("A1"), "entered")
	y.expectCar("A1", verdict.Unrecorded, 0)
	y.diskFull = false
	y.expect(look, "")
	y.expect(read("A1"), "entered pulse")
	y.expectStays(stay.Inside)
}

func TestACommitThatLandsLateMakesNoSecondStay(t *testing.T) {
	for name, test := range map[string]struct {
		input lane.Input
		want  string
	}{
		"read again":      {read("A1"), "entered pulse"},
		"opened by staff": {lane.Open{Reason: "disk"}, "entered opened:staff pulse"},
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, config.Entry)
			y.diskFull = true
			late := y.expect(read("A1"), "entered")
			y.diskFull = false
			y.expect(test.input, test.want)
			y.commit(late.Record)
			y.expectStays(stay.Inside)
		})
	}
}

func TestStaffOpeningForAnEntryThatLandedNamesItsStay(t *testing.T) {
	y := newYard(t, config.Entry)
	y.diskFull = true
	late := y.expect(read("A1"), "entered")
	y.commit(late.Record)
	if got := y.expect(lane.Open{Reason: "disk"}, "opened:staff pulse").Record[0].Stay; got != late.Record[0].Stay {
		t.Errorf("the opening names stay %v, want %v", got, late.Record[0].Stay)
	}
}

func TestAnUnreadCarWaitsForStaff(t *testing.T) {
	for direction, want := range map[config.Direction]string{config.Entry: "entered opened:staff pulse", config.Exit: "opened:staff pulse"} {
		y := newYard(t, direction)
		y.expect(lane.Read{}, "")
		y.expectCar("", verdict.Unread, 0)
		drafts := y.expect(lane.Open{Reason: "muddy plate"}, want).Record
		if note := drafts[len(drafts)-1].Personal.Note; note != "muddy plate" {
			t.Errorf("the recorded reason is %q", note)
		}
	}
}

func TestPulsesThatFail(t *testing.T) {
	for arm, onRead := range map[lane.Arm]string{lane.Failed: "opened:read_again pulse", lane.Unsure: ""} {
		t.Run(string(arm), func(t *testing.T) {
			y := newYard(t, config.Entry)
			y.arm = arm
			y.expect(read("A1"), "entered pulse")
			y.pass(time.Second)
			y.expect(look, "")
			y.expect(loopOn, "")
			y.expect(read("A1"), onRead)
			y.expect(lane.Open{Reason: "arm is down"}, "opened:staff pulse")
			y.expectCar("A1", verdict.ByStaff, 0)
			y.expectStays(stay.Inside)
		})
	}
}
