package monitor

import "github.com/boomgate/boomgate/cloud/notify"

// View is a snapshot as the API shows it.
type View struct {
	Policy              notify.Policy     `json:"policy"`
	Size                int               `json:"size" doc:"The pool's slots"`
	LoadFactor          float64           `json:"load_factor"`
	InFlight            int               `json:"in_flight"`
	Queued              int               `json:"queued" doc:"Deliveries that wait in the pool"`
	KafkaLag            int64             `json:"kafka_lag" doc:"Records that are not stored yet"`
	OldestNoticeSeconds float64           `json:"oldest_notice_seconds"`
	Destinations        []DestinationView `json:"destinations" nullable:"false" doc:"Providers and webhooks"`
}

type DestinationView struct {
	Name          string         `json:"name"`
	Window        int            `json:"window" doc:"0 while it is idle, and under the baseline policies"`
	InFlight      int            `json:"in_flight"`
	Breaker       notify.Breaker `json:"breaker"`
	Owed          int            `json:"owed"`
	Failed        int            `json:"failed"`
	OldestSeconds float64        `json:"oldest_seconds"`
	LastError     string         `json:"last_error,omitempty"`
}

func (s Snapshot) View() View {
	oldest, _ := s.OldestNotice()
	view := View{
		Policy: s.Pool.Policy, Size: s.Pool.Size, LoadFactor: s.Pool.LoadFactor, InFlight: s.Pool.InFlight, Queued: s.Pool.Queued,
		OldestNoticeSeconds: oldest.Seconds(), Destinations: s.Destinations(),
	}
	for _, records := range s.Lag.Records {
		view.KafkaLag += records
	}
	return view
}

// Destinations leaves out gates, of which there can be thousands.
func (s Snapshot) Destinations() []DestinationView {
	inPool := map[string]notify.DestinationStats{}
	for _, d := range s.Pool.Destinations {
		inPool[d.Name] = d
	}
	views := []DestinationView{}
	for _, b := range s.Backlogs {
		view := DestinationView{Name: string(b.Destination), Breaker: notify.BreakerClosed, Owed: b.Owed, Failed: b.Failed}
		if d, busy := inPool[view.Name]; busy {
			view.Window, view.InFlight, view.Breaker = d.Window, d.InFlight, d.Breaker
		}
		if b.Owed > 0 {
			view.OldestSeconds = s.At.Sub(b.Oldest).Seconds()
		}
		if b.LastError != nil {
			view.LastError = b.LastError.Error()
		}
		views = append(views, view)
	}
	return views
}
