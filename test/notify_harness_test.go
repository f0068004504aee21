package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// mall is a cloud and the fake provider, with a place between them where a test can interfere.
type mall struct {
	*site
	fake *provider.Provider
	url  string

	mu        sync.Mutex
	intercept map[string]http.HandlerFunc
}

// startMall takes more lines for the cloud file.
func startMall(t *testing.T, tables string) *mall {
	t.Helper()
	m := &mall{site: newSite(t), fake: provider.New(signing.NewSecret()), intercept: map[string]http.HandlerFunc{}}
	usual := m.fake.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		handle := m.intercept[r.URL.Path]
		m.mu.Unlock()
		if handle == nil {
			handle = usual.ServeHTTP
		}
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	m.url, m.tables, m.lot = server.URL, tables, rig.Lot{ID: provider.Lot}
	m.resume()
	return m
}

// resume starts the cloud, and tells the provider where it now is.
func (m *mall) resume() {
	m.t.Helper()
	m.start()
	must(m.t, m.fake.Join(m.t.Context(), m.Client, m.url))
}

// on puts a handler in the provider's place on one path. Nil takes it away.
func (m *mall) on(path string, handle http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.intercept[path] = handle
}

// holdNotices keeps each call with a notice in flight until release is called.
func (m *mall) holdNotices() (arrived <-chan struct{}, release func()) {
	calls, released := make(chan struct{}, 4096), make(chan struct{})
	m.on("/notices", func(w http.ResponseWriter, r *http.Request) {
		calls <- struct{}{}
		select {
		case <-released:
			m.fake.Handler().ServeHTTP(w, r)
		case <-m.t.Context().Done():
		}
	})
	return calls, func() { m.on("/notices", nil); close(released) }
}

func (m *mall) awaitCalls(arrived <-chan struct{}, n int) {
	m.t.Helper()
	eventually(m.t, func() error { return same("calls held", len(arrived), n) })
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

func (m *mall) report(event provider.Event, plate string) uuid.UUID {
	m.t.Helper()
	id, err := m.fake.Report(m.t.Context(), event, plate)
	must(m.t, err)
	return id
}

func (m *mall) orderAll(cars int) []rig.Order {
	m.t.Helper()
	orders, err := incident.OrderAll(m.t.Context(), m.fake, m.Cloud, cars)
	must(m.t, err)
	return orders
}

func (m *mall) payAll(orders ...rig.Order) {
	m.t.Helper()
	for _, order := range orders {
		must(m.t, same("receipt", m.notify(order.Paid()), rig.Receipt{Honoured: true}))
	}
}

func (m *mall) askOrder(stay uuid.UUID) answer {
	m.t.Helper()
	return call(m.t, m.Client, http.MethodPost, "/api/v1/orders", fmt.Sprintf(`{"stay":%q}`, stay))
}

// awaitPaid waits until the provider has taken so many payments and is owed no more, and checks that none counted twice.
func (m *mall) awaitPaid(cars int) {
	m.t.Helper()
	eventually(m.t, func() error {
		return same("paid and owed", []int{m.fake.Stats().Paid, len(m.deliveries("owed"))}, []int{cars, 0})
	})
	paid := 0
	for _, s := range m.stays("") {
		paid += int(s.Paid)
	}
	must(m.t, same("the sum paid", paid, cars*fee))
	must(m.t, same("second payments", m.fake.Stats().Doubled, 0))
	must(m.t, same("exceptions", m.exceptions(), nil))
}

type delivery struct {
	N                  int
	Destination, Error string
}

func (s *site) deliveries(state string) []delivery {
	s.t.Helper()
	return decode[struct{ Deliveries []delivery }](s.t, get(s.t, s.Client, "/api/v1/deliveries?state="+state)).Deliveries
}

// awaitAlarm waits until an alarm stands in the cloud, or does not, and returns its text.
func (s *site) awaitAlarm(code string, stands bool) (text string) {
	s.t.Helper()
	type listed struct{ Code, Text string }
	eventually(s.t, func() error {
		alarms := decode[struct{ Alarms []listed }](s.t, get(s.t, s.Client, "/api/v1/alarms")).Alarms
		i := slices.IndexFunc(alarms, func(a listed) bool { return a.Code == code })
		if i >= 0 {
			text = alarms[i].Text
		}
		return same("whether the alarm "+code+" stands", i >= 0, stands)
	})
	return text
}

// metric returns the value of one series, named without "boomgate_", or -1 if it is absent.
func (s *site) metric(series string) float64 {
	s.t.Helper()
	for line := range strings.Lines(get(s.t, s.Client, "/metrics")) {
		if text, found := strings.CutPrefix(line, "boomgate_"+series+" "); found {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			must(s.t, err)
			return value
		}
	}
	return -1
}

func (s *site) awaitMetric(series string, want float64) {
	s.t.Helper()
	eventually(s.t, func() error { return same(series, s.metric(series), want) })
}

func startKafka(t *testing.T) *incident.Kafka {
	t.Helper()
	kafka, err := incident.NewKafka()
	must(t, err)
	t.Cleanup(func() { must(t, kafka.Close()) })
	return kafka
}

func awaitCommitted(t *testing.T, kafka *incident.Kafka, want int) {
	t.Helper()
	eventually(t, func() error {
		committed, err := kafka.Committed(t.Context())
		if err != nil {
			return err
		}
		return same("offsets committed", committed, want)
	})
}
