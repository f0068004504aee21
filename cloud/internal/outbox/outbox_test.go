package outbox

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/notify"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var owed = ledger.Delivery{N: 1, Subject: "stay", MessageID: "one", Payload: []byte("{}"), OwedSince: time.Now()}

// newQueue is that of a provider which answers with handle.
func newQueue(t *testing.T, handle http.HandlerFunc) *queue {
	t.Parallel()
	provider := httptest.NewServer(handle)
	t.Cleanup(provider.Close)
	l, err := ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	pool, err := notify.New(notify.Options{})
	must(t, err)
	t.Cleanup(func() { _ = pool.Drain(t.Context()) })
	o, err := New(t.Context(), Options{Ledger: l, Pool: pool, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()})
	must(t, err)
	d, err := o.Put(t.Context(), ledger.Destination{Name: ledger.ProviderName("acme"), URL: provider.URL})
	must(t, err)
	return o.queues[d.Name]
}

func TestAReplicaThatDoesNotLeadMakesNoCall(t *testing.T) {
	q := newQueue(t, func(http.ResponseWriter, *http.Request) { t.Error("the provider was called") })
	q.Ledger.Cluster = &cluster.Cluster{}
	if err := q.call(t.Context(), owed); !errors.Is(err, errNotLeading) {
		t.Fatalf("got %v", err)
	}
}

func TestSteppingDownDropsCallsAndFailsNone(t *testing.T) {
	arrived := make(chan struct{}, 8)
	q := newQueue(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		arrived <- struct{}{}
		<-r.Context().Done()
	})
	q.submit(owed)
	<-arrived
	q.StepDown()
	if stats := q.Pool.Stats(); stats.InFlight+stats.Queued > 0 {
		t.Fatalf("the pool still has %+v", stats)
	}

	// A call can begin between the queue's being shut and the pool's dropping it.
	q.submit(owed)
	for stats := q.Pool.Stats(); stats.InFlight+stats.Queued > 0; stats = q.Pool.Stats() {
		time.Sleep(time.Millisecond)
	}
	must(t, q.Pool.Drain(t.Context()))
	if len(q.endings) > 0 {
		t.Fatalf("the next leader would not send %+v", q.endings)
	}
}
