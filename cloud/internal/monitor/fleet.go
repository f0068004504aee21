package monitor

import (
	"fmt"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const (
	// reconnectWithin is ample for every gate to find a cloud that has come back.
	reconnectWithin = 30 * time.Second
	// manyLots do not lose their networks at once. If all gates of so many go, the fault is at the cloud's end.
	manyLots = 3
)

// outage then takes the place of their alarms.
var outage = ledger.Standing{Alarm: alarm.Alarm{Code: alarm.GateSilent, Subject: "all", Severity: alarm.Critical,
	Text: "No gate of any lot is heard. Check the cloud's own network, its broker and its certificate."}}

// roll judges the gates by what the cloud hears of them. It reads no clock.
type roll struct {
	// deafAt is the last time that the cloud was in no position to hear a gate. It begins as the start.
	deafAt time.Time
	// unheardSince is set while all gates are gone at once.
	unheardSince time.Time
	gates        map[string]sighting
}

type sighting struct {
	// listed is when the gate was first called, and online when it last answered, if ever.
	listed, online time.Time
	// untrustedSince is zero while its clock is synchronised.
	untrustedSince time.Time
}

// call is what a roll is told each time.
type call struct {
	at    time.Time
	gates []fleet.GateView
	// linked says that the cloud has its broker.
	linked bool
	// stood are the alarms in the ledger. Each stands until there is evidence that it is over.
	stood  map[ledger.AlarmKey]ledger.Standing
	limits config.Alerts
}

// take returns the alarms that the gates call for.
func (r *roll) take(c call) (due []ledger.Standing) {
	r.note(c)
	if !r.unheardSince.IsZero() {
		if _, stood := c.stood[outage.Key()]; stood || c.linked && c.at.Sub(r.unheardSince) > max(c.limits.GateSilentAfter, reconnectWithin) {
			due = append(due, outage)
		}
	}
	for _, g := range c.gates {
		due = append(due, r.judge(c, g)...)
	}
	return due
}

func (r *roll) note(c call) {
	seen, anyOnline, lotsGone := map[string]sighting{}, false, map[string]bool{}
	for _, g := range c.gates {
		s, known := r.gates[g.ID]
		if !known {
			s.listed = c.at
		}
		if g.Online {
			s.online, anyOnline = c.at, true
		} else if _, reported := c.stood[ledger.AlarmKey{Gate: g.ID, Code: alarm.GateSilent}]; !reported {
			lotsGone[g.Lot] = true
		}
		if !g.Online || g.Status == nil || g.Status.ClockTrusted {
			s.untrustedSince = time.Time{}
		} else if s.untrustedSince.IsZero() {
			s.untrustedSince = c.at
		}
		seen[g.ID] = s
	}
	r.gates = seen
	allGone := !anyOnline && len(lotsGone) >= manyLots
	if r.deafAt.IsZero() || !c.linked || allGone {
		r.deafAt = c.at
	}
	if !allGone {
		r.unheardSince = time.Time{}
	} else if r.unheardSince.IsZero() || !c.linked {
		r.unheardSince = c.at
	}
}

func (r *roll) judge(c call, g fleet.GateView) (due []ledger.Standing) {
	// consider raises an alarm that is certain, and keeps one that stood while it is still possible.
	consider := func(certain, possible bool, a alarm.Alarm) {
		fresh := ledger.Standing{Alarm: a, Lot: g.Lot, Gate: g.ID}
		if before, stood := c.stood[fresh.Key()]; certain {
			due = append(due, fresh)
		} else if stood && possible {
			due = append(due, before)
		}
	}
	s, limits := r.gates[g.ID], c.limits
	consider(r.silent(s, c), !g.Online, alarm.Alarm{Code: alarm.GateSilent, Severity: alarm.Critical,
		Text: fmt.Sprintf("The gate has been silent for over %v, and cannot see phone payments. Check its power and its network.", limits.GateSilentAfter)})

	// A cloud that has just started has yet to hear both.
	consider(g.Twins, c.at.Sub(s.listed) < fleet.TwinsWithin, alarm.Alarm{Code: alarm.Twins, Severity: alarm.Critical,
		Text: "Two computers are using this gate's id, and push each other off the broker. Give one of them an id of its own. No record is lost."})

	skew, known := g.Skew()
	// It ends at half the limit, so that a clock which hovers there raises it once.
	consider(skew.Abs() > limits.ClockSkew, !known || skew.Abs() > limits.ClockSkew/2,
		alarm.Alarm{Code: alarm.Clock, Subject: "skew", Severity: alarm.Warning, Text: fmt.Sprintf(
			"The gate's clock is over %v %s the cloud's. Check the time service of both.",
			limits.ClockSkew, map[bool]string{true: "ahead of", false: "behind"}[skew > 0])})

	if after := limits.ClockUnsynchronisedAfter; after > 0 {
		consider(!s.untrustedSince.IsZero() && c.at.Sub(s.untrustedSince) > after, g.Status == nil || !g.Status.ClockTrusted,
			alarm.Alarm{Code: alarm.Clock, Subject: "unsynchronised", Severity: alarm.Warning,
				Text: "The gate's clock is not synchronised, and will drift. Turn on its time service, and let UDP port 123 out."})
	}
	return due
}

// silent counts only the time in which the gate could have been heard.
func (r *roll) silent(s sighting, c call) bool {
	if s.online.After(r.deafAt) {
		return c.at.Sub(s.online) > c.limits.GateSilentAfter
	}
	return min(c.at.Sub(r.deafAt), c.at.Sub(s.listed)) > max(c.limits.GateSilentAfter, reconnectWithin)
}
