package lane_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// inspector watches a lane from outside, and fails on any pulse that it cannot account for.
type inspector struct {
	*yard
	// passed holds the stays whose entry or exit this lane has recorded.
	passed map[uuid.UUID]bool
	// inView is when a stay's car last had a pulse that may have lifted the arm, or was read soon after.
	inView map[uuid.UUID]time.Time
}

func (in inspector) check(input lane.Input) {
	before := in.State
	shown := fmt.Sprintf("%+v", before)
	reading, isRead := input.(lane.Read)
	_, byStaff := input.(lane.Open)
	lingers := false
	if latest := in.latest(reading.Plate); isRead && latest != nil {
		if lingers = in.world.Now.Sub(in.inView[latest.ID]) < repeatWindow; lingers {
			in.inView[latest.ID] = in.world.Now
		}
	}
	actions := in.do(input)
	if fmt.Sprintf("%+v", before) != shown {
		in.t.Fatalf("Step changed the state that it was given")
	}
	if car := in.Car; in.Direction == config.Exit && car.Waiting() && in.Arming == lane.Occupied && input == look {
		if s := in.listed(car.Stay); s != nil && s.Due(in.world.Now) == 0 {
			in.t.Fatalf("%s owes nothing, and is held as %s", car.Plate, car.Verdict)
		}
	}
	if !actions.Pulse {
		return
	}
	// A car that has stood on the loop ever since may have the arm lifted once more.
	if len(actions.Record) == 0 || lingers && (before.Arming != lane.Occupied || in.Car.Verdict != verdict.ReadAgain) {
		in.t.Fatalf("a pulse with %d facts, for a car that lingers: %v", len(actions.Record), lingers)
	}
	last := actions.Record[len(actions.Record)-1]
	// The read of a car in the queue takes effect when it reaches the loop, and that of a refused one when its refusal ends.
	refusedOnLoop := in.Arming == lane.Occupied && (before.Car.Verdict == verdict.Blocked || before.Car.Verdict == verdict.Passback)
	in.checkReason(last, isRead || before.Behind.Plate != "" || refusedOnLoop, byStaff)
	if in.arm == lane.Failed {
		delete(in.inView, last.Stay)
	} else {
		in.inView[last.Stay] = in.world.Now
	}
}

func (in inspector) checkReason(draft lane.Draft, isRead, byStaff bool) {
	var justified bool
	switch body := draft.Body.(type) {
	case fact.Entered:
		justified = isRead && !in.passed[draft.Stay] && !in.blocked[draft.Personal.Plate]
	case fact.Exited:
		owed := in.owedBeforeExit(draft.Stay)
		justified = !in.passed[draft.Stay] && map[fact.Reason]bool{
			fact.ReasonFree: !owed, fact.ReasonPaid: !owed, fact.ReasonStaff: byStaff, fact.ReasonOffline: in.world.Offline,
			fact.ReasonPass: !owed && in.passes[draft.Personal.Plate] != nil && body.Pass == in.passes[draft.Personal.Plate].ID,
		}[body.Reason]
	case fact.Opened:
		justified = byStaff || isRead && body.Reason == fact.ReasonReadAgain
	}
	if !justified {
		in.t.Fatalf("a pulse for %T%+v", draft.Body, draft.Body)
	}
	in.passed[draft.Stay] = true
}

func (in inspector) owedBeforeExit(id uuid.UUID) bool {
	s := in.stay(id)
	s.Exit, s.Cover = nil, in.cover(s)
	return s.Due(in.world.Now) > 0
}

func TestEveryPulseHasAReasonAndNoPassageHasTwo(t *testing.T) {
	plates := rapid.SampledFrom([]plate.Plate{"A1", "B2", "C3"})
	waits := rapid.SampledFrom([]time.Duration{time.Second, 10 * time.Second, 21 * time.Second, 31 * time.Second, 11 * time.Minute})
	rights := rapid.SampledFrom([]string{
		"pass:PLATE", "pass:A1+B2", "pass:PLATE/-1h/5m", "pass:PLATE/-1h/0s", "block:PLATE", "unblock:PLATE", "validate:PLATE/5m", "validate:PLATE/1h",
	})
	rapid.Check(t, func(t *rapid.T) {
		y := newYard(t, rapid.SampledFrom([]config.Direction{config.Entry, config.Exit}).Draw(t, "direction"))
		y.useLotKeys(rapid.SampledFrom([]string{"", `passback = "hard"`}).Draw(t, "passback") + `
			unattended = { when_no_entry = "staff", when_unreadable = "staff", when_ambiguous = "staff" }`)
		in := inspector{y, map[uuid.UUID]bool{}, map[uuid.UUID]time.Time{}}
		for range 150 {
			y.pass(time.Millisecond)
			p := plates.Draw(t, "plate")
			switch latest := y.latest(p); rapid.IntRange(0, 15).Draw(t, "event") {
			case 0, 1, 2:
				in.check(read(p))
			case 3:
				in.check(lane.Read{})
			case 4:
				in.check(rapid.SampledFrom([]lane.Arming{loopOn, loopOff, ""}).Draw(t, "loop"))
			case 5:
				in.check(lane.Open{Reason: "asked"})
			case 6, 7:
				y.pass(waits.Draw(t, "wait"))
			case 8:
				if y.Direction == config.Exit && (latest == nil || latest.State() != stay.Inside) {
					y.parked(p, 0)
				}
			case 9:
				if latest != nil {
					y.pay(gatetest.Visit{ID: latest.ID, Plate: p}, 500)
				}
			case 10:
				y.world.Offline, y.world.OfflineFor = !y.world.Offline, 0
			case 11:
				y.arm = rapid.SampledFrom([]lane.Arm{lane.Lifted, lane.Failed, lane.Unsure}).Draw(t, "arm")
				y.diskFull = rapid.Bool().Draw(t, "disk full")
			case 12:
				y.restart()
				clear(in.inView)
				y.expect(look, "")
				y.expect(loopOn, "")
			case 13:
				if event := rights.Draw(t, "right"); latest != nil || !strings.HasPrefix(event, "validate") {
					y.happen(strings.ReplaceAll(event, "PLATE", string(p)))
				}
			default:
				in.check(look)
			}
		}
	})
}
