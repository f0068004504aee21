package uplink

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/version"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// countsEvery keeps a busy gate from publishing its status for every car.
	countsEvery = 5 * time.Second
	// refreshEvery is how old the published time and disk space can get.
	refreshEvery = 5 * time.Minute
	// leastStep tells a clock that was set from one that is being slewed.
	leastStep = 2 * time.Second
)

// published is the status last sent on this connection.
type published struct {
	status wire.GateStatus
	at     time.Time
}

// outdatedBy reports whether a status is worth publishing in its place.
func (p published) outdatedBy(status wire.GateStatus) bool {
	age, last := time.Since(p.at), p.status
	if age >= refreshEvery || (status.Time.Sub(last.Time)-age).Abs() >= leastStep {
		return true
	}
	last.Time, last.DiskFree, last.DiskSize = status.Time, status.DiskFree, status.DiskSize
	if age < countsEvery {
		last.Unsent, last.Inside, last.Occupied, last.Free = status.Unsent, status.Inside, status.Occupied, status.Free
		last.Booked, last.Passes, last.Neighbours = status.Booked, status.Passes, status.Neighbours
	}
	return !reflect.DeepEqual(status, last)
}

// Status describes the gate now.
func (u *Uplink) Status() wire.GateStatus {
	policy, tally, now := u.LotFile.Policy(), u.Journal.Store.Tally(), u.LotFile.Clock.Now()
	status := wire.GateStatus{
		Gate: u.Gate, Online: u.Online(), Lot: policy.ID, ConfigVersion: policy.Version, ConfigError: u.LotFile.Refusal(),
		Inside: tally.Inside, Passes: tally.Passes, Alarms: []wire.Alarm{}, Version: version.String(), Time: now.Wall.Add(now.Off), ClockTrusted: now.Trusted,
	}
	status.Run = u.run
	if u.Space != nil {
		space := u.Space()
		status.DiskFree, status.DiskSize = space.Free, space.Size
	}
	status.Occupied = u.Journal.Store.Occupancy(policy.FreshSince(now.Wall))
	status.Booked = u.Journal.Store.Awaited(policy.FreshSince(now.Wall), now.Wall)
	status.Free = policy.Free(status.Occupied + status.Booked)
	if u.Sync {
		status.Unsent = tally.Unsent() + uint64(u.Journal.Held())
	}
	u.describeNeighbours(&status)
	for _, a := range u.Alarms.List() {
		status.Alarms = append(status.Alarms, wire.Alarm{Code: string(a.Code), Subject: a.Subject, Severity: string(a.Severity), Text: a.Text})
	}
	return status
}

// statusMessage is for the broker's subscribers, to whom online means connected to it.
func (u *Uplink) statusMessage(status wire.GateStatus, connected bool) link.Message {
	if status.Online = connected; !connected {
		status.Time = time.Time{}
	}
	payload, _ := json.Marshal(status) // Strings, integers and a clock's time always encode.
	return link.Message{Topic: wire.Status.Topic(u.Gate), Payload: payload, Retain: true}
}

// review brings the uplink's alarms and the retained status up to date.
func (u *Uplink) review() {
	u.reviewAlarms()
	u.reviewKey()
	status := u.Status()
	if status.Online != u.published.status.Online {
		u.Shown.Ring()
	}
	if u.published.outdatedBy(status) {
		u.published = published{status: status, at: time.Now()}
		u.Link.Send(u.statusMessage(status, true))
	}
}

func (u *Uplink) reviewAlarms() {
	if cause := u.contact.trouble(time.Now()); cause == nil {
		u.Alarms.Clear(alarm.Offline, "")
	} else {
		u.Alarms.Raise(alarm.Alarm{Code: alarm.Offline, Severity: alarm.Warning, Text: fmt.Sprintf("%s (%v).", u.offlineAdvice(), cause)})
	}
	u.Journal.ReviewAsides()
}

func (u *Uplink) offlineAdvice() string {
	switch {
	case !u.Sync:
		return "The gate is offline and cannot receive new settings. The lanes still work"
	case u.Online():
		return "The gate reaches the cloud only through another gate. Phone payments arrive, but new settings and commands do not"
	case u.LotFile.Policy().Release.Allowed:
		return "The gate is offline and cannot see new phone payments. Take cash, or waiting cars are let out with a debt"
	}
	return "The gate is offline and cannot see new phone payments. Unpaid cars wait for you"
}
