package uplink

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// countsEvery keeps a busy gate from publishing its status for every car.
const countsEvery = 5 * time.Second

// published is the status last sent on this connection.
type published struct {
	status wire.GateStatus
	at     time.Time
}

// Status describes the gate now.
func (u *Uplink) Status() wire.GateStatus {
	policy, tally := u.LotFile.Policy(), u.Journal.Store.Tally()
	status := wire.GateStatus{
		Gate: u.Gate, Online: u.Online(), Lot: policy.ID, ConfigVersion: policy.Version, ConfigError: u.LotFile.Refusal(),
		Inside: tally.Inside, Passes: tally.Passes, Alarms: []wire.Alarm{},
	}
	status.Occupied = u.Journal.Store.Occupancy(policy.FreshSince(u.LotFile.Clock.Now().Wall))
	status.Free = policy.Free(status.Occupied)
	if u.Sync {
		status.Unsent = tally.Unsent() + uint64(u.Journal.Held())
	}
	for _, a := range u.Alarms.List() {
		status.Alarms = append(status.Alarms, wire.Alarm{Code: string(a.Code), Subject: a.Subject, Severity: string(a.Severity), Text: a.Text})
	}
	return status
}

// statusMessage is for the broker's subscribers, to whom online means connected to it.
func (u *Uplink) statusMessage(status wire.GateStatus, connected bool) link.Message {
	status.Online = connected
	payload, _ := json.Marshal(status) // Strings and integers always encode.
	return link.Message{Topic: wire.Status.Topic(u.Gate), Payload: payload, Retain: true}
}

// review brings the uplink's alarms and the retained status up to date.
func (u *Uplink) review() {
	u.reviewAlarms()
	status, last := u.Status(), u.published.status
	if status.Online != last.Online {
		u.Shown.Ring()
	}
	if time.Since(u.published.at) < countsEvery {
		last.Unsent, last.Inside, last.Occupied, last.Free = status.Unsent, status.Inside, status.Occupied, status.Free
		last.Passes = status.Passes
	}
	if !reflect.DeepEqual(status, last) {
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
	if marks := u.Journal.Store.Tally().Marks; time.Since(marks.SetAside) < alarm.SetAsideStands {
		u.Alarms.Raise(alarm.Alarm{Code: alarm.SetAside, Severity: alarm.Warning,
			Text: fmt.Sprintf("A record from the cloud could not be used and was set aside (%.200s). Tell support.", marks.Why)})
	} else {
		u.Alarms.Clear(alarm.SetAside, "")
	}
}

func (u *Uplink) offlineAdvice() string {
	switch {
	case !u.Sync:
		return "The gate is offline and cannot receive new settings. The lanes still work"
	case u.LotFile.Policy().Release.Allowed:
		return "The gate is offline and cannot see new phone payments. Take cash, or waiting cars are let out with a debt"
	}
	return "The gate is offline and cannot see new phone payments. Unpaid cars wait for you"
}
