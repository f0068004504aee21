package fleet

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// silentAfter is three of a gate's greetings.
	silentAfter = 16 * time.Second
	// maxAlarms is more than a gate with every device broken raises.
	maxAlarms = 256
)

// GateView is what the cloud knows of a gate now.
type GateView struct {
	ID        string           `json:"id"`
	Lot       string           `json:"lot"`
	Online    bool             `json:"online"`
	HeardAt   time.Time        `json:"heard_at,omitzero" doc:"When the gate last spoke, or earlier if the cloud has crashed since. Absent if it never has"`
	Status    *wire.GateStatus `json:"status,omitempty" doc:"The last that the gate published"`
	StatusAt  time.Time        `json:"status_at,omitzero" doc:"When that came, by the cloud's clock. Absent for one that had been kept"`
	ClockSkew *float64         `json:"clock_skew,omitempty" doc:"Seconds by which the gate's clock was then ahead of the cloud's"`
	Twins     bool             `json:"twins,omitempty" doc:"Two computers have lately taken turns under this id"`
}

// Skew is how far the gate's clock is ahead of the cloud's. A status that the broker had kept says nothing of that.
func (g GateView) Skew() (skew time.Duration, known bool) {
	if g.Status == nil || !g.Status.Online || g.Status.Time.IsZero() || g.StatusAt.IsZero() {
		return 0, false
	}
	return g.Status.Time.Sub(g.StatusAt), true
}

// report is a status, and when it came.
type report struct {
	wire.GateStatus
	at time.Time
}

// Gates lists the registered gates by id.
func (f *Fleet) Gates() []GateView { return viewsOf(f.all()) }

// GatesOf lists one lot's.
func (f *Fleet) GatesOf(lot string) []GateView { return viewsOf(f.sessionsOf(lot)) }

func viewsOf(sessions []*session) []GateView {
	views := []GateView{}
	for _, s := range sessions {
		view := GateView{ID: s.gate.ID, Lot: s.gate.Lot, Online: s.online(), HeardAt: s.heardAt.Load().UTC()}
		view.Twins = s.runs.twins(time.Now())
		if last := s.status.Load(); last != nil {
			view.Status, view.StatusAt = &last.GateStatus, last.at.UTC()
		}
		if skew, known := view.Skew(); known {
			view.ClockSkew = new(skew.Round(time.Millisecond).Seconds())
		}
		views = append(views, view)
	}
	slices.SortFunc(views, func(a, b GateView) int { return strings.Compare(a.ID, b.ID) })
	return views
}

// recall gives the sessions that have had no status what their gates said before they were opened.
func (f *Fleet) recall(ctx context.Context) error {
	if !slices.ContainsFunc(f.all(), func(s *session) bool { return s.status.Load() == nil }) {
		return nil
	}
	reports, err := f.Ledger.GateReports(ctx)
	for _, r := range reports {
		if s := f.session(r.Gate); s != nil {
			r.Status.Online = s.online()
			if s.status.CompareAndSwap(nil, &report{GateStatus: r.Status}) && !r.Status.Online {
				s.heardAt.Store(&r.HeardAt)
			}
		}
	}
	return err
}

func (s *session) online() bool { return s.present.Load() }

func (s *session) heard() {
	s.heardAt.Store(new(time.Now()))
	s.silence.Reset(silentAfter)
	if !s.present.Swap(true) {
		s.changed()
	}
}

func (s *session) fellSilent() {
	s.watch.forget()
	if s.present.Swap(false) {
		s.saveStatus.Ring()
		s.changed()
	}
}

// gone frees the slots that calls to this gate hold.
func (s *session) gone() {
	s.fellSilent()
	s.configSent.Store(false)
	s.Pool.Drop(s.destination())
}

func (s *session) receiveStatus(m link.Message) {
	var next report
	if len(m.Payload) > wire.MaxMessageSize || json.Unmarshal(m.Payload, &next.GateStatus) != nil {
		return
	}
	// Some times can be read and not written, and one would fail the list of the whole fleet.
	if _, err := next.Time.MarshalJSON(); err != nil {
		next.Time = time.Time{}
	}
	// The broker vouches for the topic, and for nothing that is in the message.
	next.Gate, next.Lot = s.gate.ID, s.gate.Lot
	if !m.Retain && next.Online {
		next.at = time.Now()
		s.runs.hear(next.Run, next.at)
	}
	last := s.status.Load()
	if !next.Online && last != nil && last.ConfigVersion >= next.ConfigVersion {
		// A will tells of when its gate connected, and the last status of later.
		next = *last
		next.Online = false
	}
	s.status.Store(&next)
	if last == nil || last.ConfigVersion != next.ConfigVersion || last.ConfigError != next.ConfigError {
		s.saveStatus.Ring()
	}
	if next.Online {
		s.reviewStatus.Ring()
	} else {
		s.gone()
	}
	s.changed()
}

func (s *session) save(ctx context.Context) error {
	last := s.status.Load()
	if last == nil {
		return nil
	}
	return s.Ledger.SaveGateReport(ctx, ledger.GateReport{Gate: s.gate.ID, Status: last.GateStatus, HeardAt: *s.heardAt.Load()})
}

func (s *session) review(ctx context.Context) error {
	status := s.status.Load()
	// After a break, a broker may have lost the retained file, and another replica may have stored other alarms.
	afterBreak := !s.configSent.Swap(true)
	if afterBreak {
		if err := s.publishConfig(ctx, status.ConfigVersion); err != nil {
			s.configSent.Store(false)
			return err
		}
	}
	alarms := []alarm.Alarm{}
	for _, a := range status.Alarms[:min(len(status.Alarms), maxAlarms)] {
		// A gate that can say so is no longer offline.
		if code := alarm.Code(a.Code); code != alarm.Offline {
			alarms = append(alarms, alarm.Alarm{Code: code, Subject: a.Subject, Severity: alarm.Severity(a.Severity), Text: a.Text})
		}
	}
	if !afterBreak && s.alarms != nil && slices.Equal(alarms, s.alarms) {
		return nil
	}
	if err := s.Ledger.SetAlarms(ctx, s.gate, alarms); err != nil {
		return err
	}
	if slices.Equal(helpCalls(alarms), helpCalls(s.alarms)) {
		s.announce(s.gate.Lot)
	} else {
		s.announce("")
	}
	s.alarms = alarms
	return nil
}
