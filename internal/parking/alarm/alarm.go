// Package alarm describes lasting trouble as data, so that pages, MQTT and systemd all say the same.
package alarm

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"
)

// Code names a kind of trouble. Programs match on it, so a code never changes.
type Code string

const (
	Camera        Code = "camera"
	Board         Code = "board"
	Pulse         Code = "pulse"
	Store         Code = "store"
	Offline       Code = "offline"
	Neighbour     Code = "neighbour"
	NoLotFile     Code = "no_lot_file"
	ConfigRefused Code = "config_refused"
	SetAside      Code = "set_aside"
	Sign          Code = "sign"
	CodeReader    Code = "code_reader"
	PayCodes      Code = "pay_codes"
	Pictures      Code = "pictures"
	Loop          Code = "loop"
	Arm           Code = "arm"
	Uncommanded   Code = "uncommanded"
	SparePulse    Code = "spare_pulse"
	Tailgate      Code = "tailgate"
	Help          Code = "help"
	LongWait      Code = "long_wait"
	Fire          Code = "fire"
	Count         Code = "count"
	Station       Code = "station"
	Kafka         Code = "kafka"
	NoticesLate   Code = "notices_late"
	Unreachable   Code = "unreachable"
	Undelivered   Code = "undelivered"
	TestCheckout  Code = "test_checkout"
	Checkout      Code = "checkout"
	Refund        Code = "refund"
	Certificate   Code = "certificate"
	Unreconciled  Code = "unreconciled"
	Privacy       Code = "privacy"
	Disk          Code = "disk"
	GateSilent    Code = "gate_silent"
	Clock         Code = "clock"
	Exceptions    Code = "exceptions"
	Rebuilt       Code = "rebuilt"
	Twins         Code = "twins"
	Redis         Code = "redis"
	SoldTwice     Code = "sold_twice"
)

// SetAsideStands is how long the alarm for an unusable record stands.
const SetAsideStands = 24 * time.Hour

// Severity says how soon somebody must act.
type Severity string

const (
	// Critical trouble holds cars or risks records.
	Critical Severity = "critical"
	Warning  Severity = "warning"
)

// Alarm is one standing trouble.
type Alarm struct {
	Code Code `json:"code"`
	// Subject is the lane, board or other part in trouble, where a code can have several.
	Subject  string   `json:"subject,omitempty"`
	Severity Severity `json:"severity"`
	// Text is in plain words, for whoever is on duty.
	Text string `json:"text"`
}

type identity struct {
	code    Code
	subject string
}

// Set holds the alarms that stand. It is safe for concurrent use.
type Set struct {
	changed func(a Alarm, raised bool)

	mu       sync.Mutex
	standing map[identity]Alarm
}

// NewSet returns a set that calls changed when an alarm is raised, reworded or cleared.
func NewSet(changed func(a Alarm, raised bool)) *Set {
	return &Set{changed: changed, standing: map[identity]Alarm{}}
}

// Raise makes an alarm stand, in place of any with its code and subject.
func (s *Set) Raise(a Alarm) {
	id := identity{a.Code, a.Subject}
	s.mu.Lock()
	before := s.standing[id]
	s.standing[id] = a
	s.mu.Unlock()
	if before != a {
		s.changed(a, true)
	}
}

// Clear ends an alarm, if it stands.
func (s *Set) Clear(code Code, subject string) {
	id := identity{code, subject}
	s.mu.Lock()
	before, stood := s.standing[id]
	delete(s.standing, id)
	s.mu.Unlock()
	if stood {
		s.changed(before, false)
	}
}

// Set raises an alarm or clears it.
func (s *Set) Set(stands bool, a Alarm) {
	if stands {
		s.Raise(a)
	} else {
		s.Clear(a.Code, a.Subject)
	}
}

// Stands reports whether an alarm is raised.
func (s *Set) Stands(code Code, subject string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, stands := s.standing[identity{code, subject}]
	return stands
}

// List returns the standing alarms, critical ones first. It is never nil.
func (s *Set) List() []Alarm {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := slices.AppendSeq([]Alarm{}, maps.Values(s.standing))
	slices.SortFunc(list, func(a, b Alarm) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Subject, b.Subject))
	})
	return list
}
