package lane_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// habit is what a modelled driver does.
type habit string

const (
	drivesOn habit = "drives on"
	tows     habit = "tows a trailer"
	// dawdles outlasts the barrier's own timer.
	dawdles  habit = "dawdles"
	backsOut habit = "backs out"
	retreats habit = "backs out from under the arm"
	muddy    habit = "cannot be read"
	// These four are at exits, and have not paid.
	paysLate  habit = "pays at the arm"
	givesUp   habit = "gives up"
	tailgates habit = "tailgates"
	stranger  habit = "has no entry"
)

type driver struct {
	plate plate.Plate
	habit habit
	// gap is how long after the car ahead it reaches the arming loop, and early says that it is read behind that car.
	gap    time.Duration
	early  bool
	pulses int
}

func (d *driver) passes() bool {
	return d.habit != backsOut && d.habit != retreats && d.habit != givesUp
}

// road is a lane with both loops, its barrier, its camera and a line of cars.
type road struct {
	*yard
	line []*driver
	// front is the car on the arming loop, or nil.
	front *driver
	// credit is the cars that the barrier will stay up for, and raised when it was last pulsed.
	credit  int
	raised  time.Duration
	onB     bool
	reasons int
	// sinceRead paces the camera, which reads the car on the arming loop again and again.
	sinceRead time.Duration
	log       []string
}

const (
	armRises, armTimesOut = 1400 * time.Millisecond, 20 * time.Second
	readEvery             = 2 * time.Second
)

func (r *road) fail(format string, args ...any) {
	r.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), strings.Join(r.log, "\n"))
}

func (r *road) send(input lane.Input) {
	words := describe(r.do(input))
	if input != look || len(words) > 0 {
		r.log = append(r.log, fmt.Sprintf("%v %T%v %v", r.world.Uptime, input, input, words))
	}
	for _, word := range words {
		if word == "entered" || strings.HasPrefix(word, "exited") || strings.HasPrefix(word, "opened") {
			r.reasons++
		}
		if word == "pulse" {
			r.pulsed(slices.Contains(words, "opened:read_again"))
		}
	}
}

func (r *road) pulsed(again bool) {
	if r.reasons--; r.reasons < 0 {
		r.fail("a pulse with no recorded reason")
	}
	if r.front == nil {
		r.fail("a pulse for an empty lane")
	}
	whose := r.front
	if r.countsPulses && whose.pulses > 0 && len(r.line) > 0 && r.line[0].early {
		whose = r.line[0]
	}
	if whose.pulses++; whose.pulses > 1 && (!again || r.credit > 0) {
		r.fail("a second pulse for %s", whose.plate)
	}
	if r.credit++; !r.countsPulses {
		r.credit = 1
	}
	r.raised = r.world.Uptime
}

func (r *road) run(d time.Duration) {
	for range d / tick {
		r.pass(tick)
		if !r.countsPulses && !r.onB && r.world.Uptime-r.raised >= armTimesOut {
			r.credit = 0
		}
		if r.sinceRead += tick; r.front != nil && r.front.habit != muddy && !r.onB && r.sinceRead >= readEvery {
			r.sinceRead = 0
			r.send(read(r.front.plate))
		}
		r.send(look)
	}
}

// awaitArm fails if the car is held for longer than it should be.
func (r *road) awaitArm(d *driver, limit time.Duration) {
	for began := r.world.Uptime; d.pulses == 0 || r.credit == 0 || r.world.Uptime-r.raised < armRises; r.run(tick) {
		if r.world.Uptime-began > limit {
			r.fail("%s, which %s, is held", d.plate, d.habit)
		}
	}
}

func (r *road) arrive() {
	r.front, r.line, r.sinceRead = r.line[0], r.line[1:], time.Second
	r.send(loopOn)
}

func (r *road) leaveLoop() {
	r.front = nil
	r.send(loopOff)
}

func (r *road) cover(on bool) {
	if r.onB = on; on {
		r.send(lane.Safety(lane.Occupied))
		return
	}
	r.credit = max(r.credit-1, 0)
	r.send(lane.Safety(lane.Clear))
}

// cross takes the front car through, and lets the next reach the arming loop as soon as it can.
func (r *road) cross(d *driver) {
	r.cover(true)
	r.run(time.Second)
	if d.habit == tows {
		r.send(lane.Safety(lane.Clear))
		r.run(400 * time.Millisecond)
		r.cover(true)
	}
	r.leaveLoop()
	const onSafety = 2 * time.Second
	if len(r.line) > 0 && r.line[0].gap < onSafety {
		gap := r.line[0].gap
		r.run(gap)
		r.arrive()
		r.run(onSafety - gap)
	} else {
		r.run(onSafety)
	}
	r.cover(false)
	r.run(time.Second)
}

func (r *road) drive(d *driver) {
	const promptly = 6 * time.Second
	r.run(readEvery)
	if len(r.line) > 0 && r.line[0].early && d.passes() && d.habit != muddy && d.habit != dawdles && d.habit != tailgates {
		r.send(read(r.line[0].plate))
	}
	switch d.habit {
	case muddy, stranger:
		r.awaitArm(d, r.world.Policy.StaffWait+20*time.Second)
	case dawdles:
		r.run(armTimesOut + 5*time.Second)
		r.awaitArm(d, 2*promptly)
	case paysLate:
		r.run(10 * time.Second)
		r.play("pay:" + string(d.plate))
		r.awaitArm(d, promptly)
	case givesUp, tailgates:
		if r.run(3 * time.Second); d.pulses > 0 {
			r.fail("a pulse for %s, which has not paid", d.plate)
		}
	default:
		r.awaitArm(d, promptly)
	}
	if d.passes() {
		r.cross(d)
		return
	}
	if d.habit == retreats {
		r.cover(true)
		r.run(time.Second)
		r.cover(false)
		r.sinceRead = -time.Minute
		r.run(2 * time.Second)
	}
	r.leaveLoop()
	r.run(3 * time.Second)
}

// audit compares the stays with where the cars are.
func (r *road) audit(drivers []*driver) {
	want, got := 0, 0
	for _, d := range drivers {
		isInside := d.passes() == (r.Direction == config.Entry) || d.habit == tailgates
		if r.Direction == config.Exit && d.habit == muddy {
			continue
		}
		if isInside {
			want++
		}
		if latest := r.latest(d.plate); d.habit != muddy && isInside != (latest != nil && latest.State() == stay.Inside) {
			r.fail("%s %s, and its stay is %+v", d.plate, d.habit, latest)
		}
	}
	for id := range r.facts {
		if r.stay(id).State() == stay.Inside {
			got++
		}
	}
	if got != want {
		r.fail("%d stays are open, and %d cars inside", got, want)
	}
}

// auditProofs excuses only a car with an unread one on its tail, which looks like one that reversed.
func (r *road) auditProofs(drivers []*driver) {
	for i, d := range drivers {
		masked := i+1 < len(drivers) && drivers[i+1].habit == muddy && drivers[i+1].gap < defaultWiring.LoopClear
		if !d.passes() || d.habit == muddy || d.habit == tailgates || masked {
			continue
		}
		passage := r.latest(d.plate).Entry
		if r.Direction == config.Exit {
			passage = &r.latest(d.plate).Exit.Passage
		}
		if passage.Proof != stay.Passed {
			r.fail("the passage of %s is %s", d.plate, passage.Proof)
		}
	}
}

func TestTheStaysAgreeWithModelledTraffic(t *testing.T) {
	plates := []plate.Plate{"KLM481", "ZTE907", "HWA265", "RUX730", "NJP359", "CFY614"}
	gaps := rapid.SampledFrom([]time.Duration{400 * time.Millisecond, time.Second, 3 * time.Second, 20 * time.Second})
	rapid.Check(t, func(t *rapid.T) {
		r := &road{yard: newYard(t, rapid.SampledFrom([]config.Direction{config.Entry, config.Exit}).Draw(t, "direction"))}
		r.useLotKeys(rapid.SampledFrom([]string{`staff_wait = "30s"`, unattended}).Draw(t, "lot"))
		r.arrange("counting", rapid.Bool().Draw(t, "counting"))
		habits := []habit{drivesOn, drivesOn, tows, dawdles, backsOut, retreats, muddy}
		if r.Direction == config.Exit {
			habits = append(habits, paysLate, givesUp, tailgates, stranger)
		}
		for _, p := range plates[:rapid.IntRange(2, len(plates)).Draw(t, "cars")] {
			d := &driver{plate: p, habit: rapid.SampledFrom(habits).Draw(t, "habit"), gap: gaps.Draw(t, "gap")}
			// Three in a row would be taken for a broken safety loop.
			if n := len(r.line); d.habit == backsOut && n >= 2 && !r.line[n-1].passes() && !r.line[n-2].passes() {
				d.habit = drivesOn
			}
			// An unread car on a tailgater's tail would be taken for that car, back from nosing forward.
			if n := len(r.line); d.habit == muddy && n >= 1 && r.line[n-1].habit == tailgates {
				d.gap = max(d.gap, time.Second)
			}
			d.early = d.habit != muddy && d.gap < 10*time.Second && rapid.Bool().Draw(t, "early")
			switch {
			case r.Direction == config.Entry, d.habit == muddy:
			case d.habit == stranger:
				if rapid.Bool().Draw(t, "pass") {
					r.play("pass:" + string(p))
				}
			case d.habit == paysLate, d.habit == givesUp, d.habit == tailgates:
				r.play("parked:" + string(p))
			default:
				r.play(fmt.Sprintf(rapid.SampledFrom([]string{"paid:%s", "parked:%s pass:%[1]s", "parked:%s validate:%[1]s/2h"}).Draw(t, "right"), p))
			}
			r.line = append(r.line, d)
		}
		drivers := r.line
		r.play("A- B-")
		for _, d := range drivers {
			if r.front == nil {
				r.run(d.gap)
				r.arrive()
			}
			r.drive(d)
		}
		r.run(time.Minute)
		r.audit(drivers)
		r.auditProofs(drivers)
	})
}
