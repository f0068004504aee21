package clock_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func TestAnUnsynchronisedClockPricesNormally(t *testing.T) {
	l := newLot(t)
	north := l.booth("north", 7*time.Minute, false)
	c := north.admit()
	north.reboot(8*time.Hour, 7*time.Minute, false)
	if north.expectExact(c); north.alarmed() {
		t.Error("an alarm stands")
	}
}

func TestAPowerCutCostsTheLotNothingOnceTheClockIsRight(t *testing.T) {
	l := newLot(t)
	north := l.booth("north", 0, true)
	before := north.admit()
	north.reboot(8*time.Hour, -l.since1970(), false)
	north.expectOff(-8 * time.Hour)
	after := north.admit()
	l.pass(time.Minute)
	north.set(0, true)
	north.expectExact(before)
	north.expectExact(after)
	if l.pass(61 * time.Minute); north.alarmed() {
		t.Error("the alarm outstays its hour")
	}
}

func TestTheLastExitBeforeAPowerCutKeepsItsTime(t *testing.T) {
	l := newLot(t)
	north := l.booth("north", 0, true)
	before, after := north.admit(), north.admit()
	north.write(before, l.stay(before).Close("out", fact.ReasonFree, north.read()))
	leftBefore := l.now
	north.reboot(8*time.Hour, -l.since1970(), false)
	l.pass(time.Second)
	north.write(after, l.stay(after).Close("out", fact.ReasonFree, north.read()))
	north.hearCloud(0)
	for c, want := range map[*car]time.Time{before: leftBefore, after: l.now} {
		if s := l.stay(c); !s.Entry.At.Equal(c.entered) || !s.Exit.At.Equal(want) {
			t.Errorf("a stay from %v to %v is listed as from %v to %v", c.entered, want, s.Entry.At, s.Exit.At)
		}
	}
}

func TestAClockThatWasSynchronisedIsNotSetByHand(t *testing.T) {
	north := newLot(t).booth("north", 0, true)
	for _, off := range []time.Duration{time.Hour, -time.Hour, 250 * 365 * 24 * time.Hour} {
		north.set(off, false)
		if north.expectOff(0); !north.alarmed() {
			t.Errorf("no alarm for %v", off)
		}
	}
	if north.set(0, true); north.alarmed() {
		t.Error("the alarm outlasts the fault")
	}
}

func TestAJumpKeepsAFrozenFeeAndAPassAndTheBillSaysWhy(t *testing.T) {
	l := newLot(t)
	north := l.booth("north", 0, true)
	waiting, holder := north.admit(), north.admit()
	cover := &pass.Cover{Pass: pass.Pass{Terms: pass.Terms{Spaces: 1, Periods: []pass.Span{{From: pass.Dawn, Until: l.now.Add(24 * time.Hour)}}}}}
	l.pass(59 * time.Minute)
	north.read()
	north.write(waiting, fact.Waiting{})
	l.pass(5 * time.Minute)
	north.set(365*24*time.Hour, true)
	if bill := gatetest.Must(l.stay(waiting).Bill(north.read())); bill.Amount != 500 || !strings.Contains(bill.String(), "a clock was wrong") {
		t.Errorf("the frozen fee became:\n%v", bill)
	}
	covered := l.stay(holder)
	covered.Cover = cover
	if got, due := verdict.AtExit(&covered, north.read()); got != verdict.Pass {
		t.Errorf("a car with a pass is %s, and owes %d", got, due)
	}
}

func TestNeighboursWithNoCloudComeToKeepOneTime(t *testing.T) {
	for name, c := range map[string]struct {
		off          time.Duration
		synchronised bool
		want         time.Duration
	}{
		"an hour behind":                   {-time.Hour, false, 0},
		"an hour ahead":                    {time.Hour, false, 0},
		"behind, and claiming to be right": {-time.Hour, true, 0},
		"ahead, and claiming to be right":  {time.Hour, true, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLot(t)
			row := []*booth{l.booth("north", c.off, c.synchronised), l.booth("east", 0, false), l.booth("south", 0, true)}
			cars := []*car{row[0].admit(), row[1].admit(), row[2].admit()}
			l.pass(10 * time.Minute)
			// Long enough for any source that is no longer heard to have lapsed.
			for range 5 {
				l.greet(row...)
			}
			for _, b := range row {
				b.expectOff(c.want)
				l.expectNoOvercharge(b, cars)
			}
			if !row[0].alarmed() && !row[2].alarmed() {
				t.Error("no alarm stands")
			}
		})
	}
}

func TestTheCloudsTimeReachesAGateThroughItsNeighbours(t *testing.T) {
	l := newLot(t)
	row := []*booth{l.booth("north", 0, true), l.booth("east", time.Hour, true), l.booth("south", 2*time.Hour, true)}
	row[0].hearCloud(0)
	for range 10 {
		l.greet(row...)
	}
	row[2].expectOff(0)
}

func TestAJumpOfTheCloudsClockMovesEachStayOnce(t *testing.T) {
	l := newLot(t)
	north, south := l.booth("north", 0, true), l.booth("south", 0, true)
	north.hearCloud(0)
	south.hearCloud(0)
	c := north.admit()
	l.pass(3 * time.Hour)
	south.hearCloud(time.Hour)
	l.pass(4 * time.Second)
	north.hearCloud(time.Hour)
	north.expectExact(c)
}

func TestAClockFoundFastIsStillDiscountedAfterAReboot(t *testing.T) {
	north := newLot(t).booth("north", time.Hour, true)
	north.hearCloud(0)
	north.reboot(time.Minute, time.Hour, true)
	north.expectOff(0)
}

func TestADebtMadeByAFastClockIsRebilled(t *testing.T) {
	l := newLot(t)
	north, south := l.booth("north", 0, true), l.booth("south", 2*time.Hour, true)
	c := north.admit()
	l.pass(30 * time.Minute)
	south.write(c, l.stay(c).Close("out", fact.ReasonOffline, south.read()))
	l.pass(time.Hour)
	south.hearCloud(0)
	if rebilled, lower := l.stay(c).Rebill(); l.stay(c).Exit.Charged != 1500 || !lower || rebilled.Charged != 500 {
		t.Errorf("%+v was rebilled as %+v", l.stay(c).Exit, rebilled)
	}
}

func TestAJumpWhileOnlyTheProgramWasStoppedIsSeen(t *testing.T) {
	system := clock.Reading{Wall: newLot(t).now, Trusted: true, Uptime: time.Hour}
	saved := clock.New(func() clock.Reading { return system }, time.Time{}).State()
	system = clock.Reading{Wall: system.Wall.Add(3 * time.Hour), Trusted: true}
	var by time.Duration
	clock.New(func() clock.Reading { return system }, time.Time{}).
		Resume("north", clock.Past{State: saved, SameBoot: true, Since: time.Hour}, func(j clock.Jump) { by = j.By() })
	if by != 2*time.Hour {
		t.Errorf("the jump was of %v", by)
	}
}
