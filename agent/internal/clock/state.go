package clock

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// Tolerance is how far two clocks may differ, or one may step, unremarked. It is well above the delay of any usable link.
	Tolerance = 30 * time.Second
	// SaveEvery is how old a saved State can be.
	SaveEvery = 10 * time.Minute
	// jumpStands is how long a jump is remembered for staff.
	jumpStands = time.Hour
)

// State is all that a gate knows of the time. Its methods are pure.
type State struct {
	// Wall is the time that the gate keeps. System and Synchronised are what the computer said at that moment.
	Wall         time.Time     `json:"wall"`
	System       time.Time     `json:"system"`
	Synchronised bool          `json:"synchronised"`
	Uptime       time.Duration `json:"uptime_ns"`

	// Floor is the last trusted time, counted on.
	Floor time.Time `json:"floor,omitzero"`
	// Synced is when the time was last trusted, and Vouched when it last agreed with the cloud's.
	Synced  time.Time `json:"synced,omitzero"`
	Vouched time.Time `json:"vouched,omitzero"`
	// Unbroken is the time from which every reading has been off by the same amount, if any.
	Unbroken time.Time `json:"unbroken"`
	// Behind says that the clock went back, and that nothing has confirmed or mended that.
	Behind bool `json:"behind,omitempty"`
	// WasSynchronised and Carried say that, since the computer booted, it was synchronised and that the cloud was heard.
	WasSynchronised bool `json:"was_synchronised,omitempty"`
	Carried         bool `json:"carried,omitempty"`
	// Shared says that a neighbour has kept the same time, with no word from the cloud.
	Shared bool `json:"shared,omitempty"`

	Lead Lead `json:"lead,omitzero"`
	// Last is the latest jump, for as long as that stands.
	Last Jump `json:"last,omitzero"`
}

// plausible leaves out a clock that has started from nothing, and one beyond what facts can hold.
func plausible(t time.Time) bool { return t.Year() >= 1990 && t.Year() < 2200 }

// Boot returns the state after the computer has been off, for a time that nothing tells. saved may be zero.
func Boot(saved State, lastTrusted time.Time, system Reading) (State, *Jump) {
	if !saved.Wall.IsZero() {
		// A fact by a clock that was later put back must not hold this one in the future.
		lastTrusted = instant.Earlier(lastTrusted, saved.Wall.Add(SaveEvery))
	}
	s := State{
		Wall: system.Wall, System: system.Wall, Synchronised: system.Trusted, Uptime: system.Uptime,
		Floor: instant.Later(saved.Floor, lastTrusted), Synced: saved.Synced, Vouched: saved.Vouched, Shared: saved.Shared,
	}
	switch {
	case !plausible(system.Wall):
		s.Wall, s.Behind = instant.Later(instant.Later(saved.Wall, s.Floor), time.Unix(0, 0).UTC()), true
	case saved.off() > Tolerance && system.Wall.After(saved.System):
		// A clock that was found fast is taken to be so still. If it is not, fees come out low.
		s.Wall, s.Behind = system.Wall.Add(-saved.off()), true
	case !system.Trusted && system.Wall.Before(s.Floor):
		s.Wall, s.Behind = s.Floor, s.Floor.Sub(system.Wall) > Tolerance
	case saved.off() < -Tolerance:
		// One that was found slow may be so still, or may have been set, and adding to it could overcharge.
		s.Behind = true
	}
	last := instant.Later(saved.Wall, lastTrusted)
	// The time is counted on from the last fact, but that was itself written before the computer was off.
	s.Unbroken = instant.Later(last.Add(time.Nanosecond), s.Wall)
	var jump *Jump
	switch by := s.Wall.Sub(last); {
	case !last.IsZero() && by < -Tolerance:
		jump = s.jump(Jump{From: last, To: s.Wall, Doubt: true})
	case saved.Behind && by > Tolerance:
		// How much of this was the time spent off, and how much the clock's error, cannot be known.
		jump = &Jump{From: last, To: s.Wall, Shared: saved.Shared, Since: saved.Synced, Unbroken: s.Wall}
		s.Last = *jump
	default:
		s.Behind = s.Behind || saved.Behind
	}
	return s.noted(), jump
}

// Read moves the state on to a new look at the computer's clock.
func (s State) Read(system Reading) (State, *Jump) {
	elapsed := system.Uptime - s.Uptime
	stepped := system.Wall.Sub(s.System.Add(elapsed)).Abs() > Tolerance
	newlySynchronised := system.Trusted && !s.Synchronised
	s.Wall, s.Floor, s.Lead = s.Wall.Add(elapsed), s.Floor.Add(elapsed), s.Lead.after(elapsed)
	s.System, s.Synchronised, s.Uptime = system.Wall, system.Trusted, system.Uptime
	if s.Wall.Sub(s.Last.To) > jumpStands {
		s.Last = Jump{}
	}

	var jump *Jump
	switch belowFloor := !system.Trusted && system.Wall.Before(s.Floor); {
	case !plausible(system.Wall), belowFloor:
	case s.off().Abs() <= Tolerance:
		s.Wall, s.Behind = system.Wall, s.Behind && !newlySynchronised
	case s.Carried, s.Lead.Live && s.Lead.Rank >= wire.ClockSynchronised:
		// A better clock has spoken, and the count of uptime cannot jump.
	case system.Trusted && (stepped || newlySynchronised):
		jump = s.jump(Jump{From: s.Wall, To: system.Wall, Since: s.Synced, Doubt: s.WasSynchronised})
	case stepped && !s.WasSynchronised:
		jump = s.jump(Jump{From: s.Wall, To: system.Wall, Doubt: true})
	}
	return s.noted(), jump
}

// jump makes the clock read j.To.
func (s *State) jump(j Jump) *Jump {
	j.Unbroken, j.Shared = s.Unbroken, s.Shared
	if j.Doubt {
		j.Since = time.Time{}
	}
	s.Wall, s.Unbroken, s.Last, s.Lead = j.To, instant.Later(s.Unbroken, instant.Later(j.From, j.To)), j, Lead{}
	s.Behind = j.Doubt && j.By() < 0
	before := j.To.Add(-time.Nanosecond)
	s.Floor, s.Synced, s.Vouched = instant.Earlier(s.Floor, j.To), instant.Earlier(s.Synced, before), instant.Earlier(s.Vouched, before)
	return &j
}

func (s State) noted() State {
	if s.trusted() {
		s.Floor, s.WasSynchronised = s.Wall, true
		if !s.Behind {
			s.Synced = s.Wall
		}
	}
	return s
}

func (s State) off() time.Duration { return s.System.Sub(s.Wall) }

func (s State) trusted() bool { return s.Synchronised && s.off().Abs() <= Tolerance }

func (s State) Reading() Reading {
	return Reading{Wall: s.Wall, Trusted: s.trusted(), Uptime: s.Uptime, Off: s.off()}
}
