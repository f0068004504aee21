package sales

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

type metrics struct{ holds, bookings *prometheus.CounterVec }

func newMetrics(registry prometheus.Registerer) metrics {
	counter := func(name, help string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"outcome"})
	}
	return metrics{
		holds:    counter("boomgate_bay_holds_total", "Requests to hold bays, by what came of them."),
		bookings: counter("boomgate_bookings_total", "Bookings that were confirmed, released, paid too late or cancelled."),
	}
}

func (m metrics) noteHold(err error) {
	outcome := "held"
	if err != nil {
		outcome = cmp.Or(string(bays.ReasonOf(err)), "failed")
	}
	m.holds.WithLabelValues(outcome).Inc()
}

func (m metrics) noteChange(b bays.Booking) {
	outcome := string(b.State)
	// A hold that runs out changes nothing in the ledger, so this one was given up.
	if b.State == bays.Lapsed {
		outcome = "released"
	}
	m.bookings.WithLabelValues(outcome).Inc()
}
