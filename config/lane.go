package config

import (
	"fmt"
	"slices"
	"time"
)

// Direction says which way cars pass through a lane.
type Direction string

// The directions.
const (
	Entry Direction = "entry"
	Exit  Direction = "exit"
)

// Lane is one camera, one arm, and optional loops, buttons and sign. An input that is not wired is nil.
type Lane struct {
	ID        string    `toml:"id,required"`
	Direction Direction `toml:"direction,required"`
	Camera    Camera    `toml:"camera,required"`
	// Sign is nil for a lane without one.
	Sign *Sign `toml:"sign"`
	// Keypad and Scanner take pay codes at an exit. Either may be nil.
	Keypad  *CodeReader `toml:"keypad"`
	Scanner *CodeReader `toml:"scanner"`
	// Open is the contact that asks the barrier to lift its arm.
	Open Output `toml:"open,required"`
	// CountsPulses says that the barrier stays up for as many cars as it has had pulses.
	CountsPulses bool `toml:"counts_pulses"`
	// SharesWith names the lane that runs the other way under the same arm. Parsing fills it in on both.
	SharesWith string `toml:"shares_with"`

	// ArmingLoop lies before the arm and SafetyLoop under it.
	ArmingLoop *Input `toml:"arming_loop"`
	SafetyLoop *Input `toml:"safety_loop"`
	// ArmUp and ArmDown are the barrier's limit contacts.
	ArmUp      *Input `toml:"arm_up"`
	ArmDown    *Input `toml:"arm_down"`
	HelpButton *Input `toml:"help_button"`
	// CodeButton, at an entry, admits a car under a stay code.
	CodeButton *Input `toml:"code_button"`

	// RepeatWindow is how long a plate must go unread before it can lift the arm again.
	RepeatWindow time.Duration `toml:"repeat_window"`
	// LoopClear is how long a loop must be clear to count, since it drops out under a trailer's drawbar.
	LoopClear time.Duration `toml:"loop_clear"`
	// LoopStuck is how long a loop can be occupied before it counts as broken.
	LoopStuck time.Duration `toml:"loop_stuck"`
	// PassWithin is how long a car has to pass once the arm is lifted for it.
	PassWithin time.Duration `toml:"pass_within"`
	// ArmTravel is the longest that the arm takes between its limits.
	ArmTravel time.Duration `toml:"arm_travel"`
}

func (l *Lane) setDefaults() {
	l.RepeatWindow = 30 * time.Second
	l.LoopClear = 700 * time.Millisecond
	l.LoopStuck = 15 * time.Minute
	l.PassWithin = 30 * time.Second
	l.ArmTravel = 8 * time.Second
}

// check is given the lane that this one shares its arm with, if that has been checked already.
func (l *Lane) check(r *report, at key, boards map[string]Board, taken claims, partner *Lane) {
	r.check(at.dot("id"), CheckID(l.ID))
	taken.claim(r, at.dot("id"), fmt.Sprintf("the lane id %q", l.ID))
	oneOf(r, at.dot("direction"), l.Direction, Entry, Exit)
	between(r, at.dot("repeat_window"), l.RepeatWindow, time.Second, 10*time.Minute)
	between(r, at.dot("loop_clear"), l.LoopClear, 0, 5*time.Second)
	between(r, at.dot("loop_stuck"), l.LoopStuck, time.Second, 24*time.Hour)
	between(r, at.dot("pass_within"), l.PassWithin, time.Second, 10*time.Minute)
	between(r, at.dot("arm_travel"), l.ArmTravel, 100*time.Millisecond, time.Minute)
	l.Camera.check(r, at.dot("camera"), l.ID, taken)
	if l.Sign != nil {
		l.Sign.check(r, at.dot("sign"), taken)
	}
	l.checkCodeReaders(r, at, taken)
	if l.CodeButton != nil && l.Direction != Entry {
		r.add(at.dot("code_button"), "belongs at an entry")
	}
	input := func(name string, wired *Input) {
		if wired != nil {
			wired.check(r, at.dot(name), boards, taken)
		}
	}
	if partner == nil {
		l.Open.check(r, at.dot("open"), boards, taken)
	}
	input("arming_loop", l.ArmingLoop)
	input("help_button", l.HelpButton)
	input("code_button", l.CodeButton)
	if partner != nil {
		l.checkSameBarrier(r, at, partner)
		return
	}
	input("safety_loop", l.SafetyLoop)
	input("arm_up", l.ArmUp)
	input("arm_down", l.ArmDown)
}

func (l *Lane) checkSameBarrier(r *report, at key, partner *Lane) {
	same := func(a, b *Input) bool { return a == b || a != nil && b != nil && *a == *b }
	require := func(name string, equal bool) {
		if !equal {
			r.add(at.dot(name), "must be as in lane %q, which shares the arm", partner.ID)
		}
	}
	require("open", l.Open == partner.Open)
	require("counts_pulses", l.CountsPulses == partner.CountsPulses)
	require("safety_loop", same(l.SafetyLoop, partner.SafetyLoop))
	require("arm_up", same(l.ArmUp, partner.ArmUp))
	require("arm_down", same(l.ArmDown, partner.ArmDown))
}

func (g *Gate) checkLanes(r *report, taken claims) {
	if len(g.Lanes) == 0 || len(g.Lanes) > maxLanes {
		r.add("lane", "a gate has 1 to %d lanes", maxLanes)
		return
	}
	for i := range g.Lanes {
		g.pair(r, i)
	}
	for i := range g.Lanes {
		var partner *Lane
		if j := g.laneIndex(g.Lanes[i].SharesWith); j >= 0 && j < i {
			partner = &g.Lanes[j]
		}
		g.Lanes[i].check(r, key("lane").item(i), g.Boards, taken, partner)
	}
}

func (g *Gate) laneIndex(id string) int {
	return slices.IndexFunc(g.Lanes, func(l Lane) bool { return l.ID == id && id != "" })
}

func (g *Gate) pair(r *report, i int) {
	l, at := &g.Lanes[i], key("lane").item(i).dot("shares_with")
	switch j := g.laneIndex(l.SharesWith); {
	case l.SharesWith == "":
	case j < 0 || g.Lanes[j].Direction == l.Direction:
		r.add(at, "there is no lane %.70q that runs the other way", l.SharesWith)
	case g.Lanes[j].SharesWith != "" && g.Lanes[j].SharesWith != l.ID:
		r.add(at, "lane %q already shares its arm with %.70q", l.SharesWith, g.Lanes[j].SharesWith)
	default:
		g.Lanes[j].SharesWith = l.ID
	}
}
