package notify

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// site is a loopback server that counts its connections, and a pool that calls it.
type site struct {
	*httptest.Server
	t              *testing.T
	pool           *Pool
	client         *http.Client
	opened, closed atomic.Int64
}

func newSite(t *testing.T, opts Options, start func(*httptest.Server), handler http.HandlerFunc) *site {
	s := &site{Server: httptest.NewUnstartedServer(handler), t: t}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			s.opened.Add(1)
		case http.StateClosed, http.StateHijacked:
			s.closed.Add(1)
		default:
		}
	}
	start(s.Server)
	t.Cleanup(s.Close)
	s.pool = newPool(t, opts)
	s.client = &http.Client{Transport: Transport(s.Client().Transport.(*http.Transport))}
	return s
}

var plainHTTP = (*httptest.Server).Start

var protocols = map[string]func(*httptest.Server){
	"http":  plainHTTP,
	"https": (*httptest.Server).StartTLS,
	"http2": func(s *httptest.Server) {
		s.EnableHTTP2 = true
		s.StartTLS()
	},
}

func answerOK(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }

// post returns a call that posts to a path and reads the answer.
func (s *site) post(path string) callFunc {
	return func(ctx context.Context) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+path, strings.NewReader("notice"))
		if err != nil {
			return err
		}
		resp, err := s.client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		_, err = io.Copy(io.Discard, resp.Body)
		return err
	}
}

// try makes one attempt at a delivery, and returns its error.
func (s *site) try(d Delivery) error {
	result := make(chan Result, 1)
	d.Destination, d.MaxAttempts, d.Done = "site", 1, func(r Result) { result <- r }
	if err := s.pool.Submit(d); err != nil {
		return err
	}
	return (<-result).Err
}

func (s *site) deliver(times int) {
	s.t.Helper()
	for range times {
		equal(s.t, "error", s.try(Delivery{Call: s.post("/")}), nil)
	}
}

func (s *site) await(what string, condition func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(ms) {
		if time.Now().After(deadline) {
			s.t.Fatalf("never saw %s; %d connections were opened and %d closed", what, s.opened.Load(), s.closed.Load())
		}
	}
}

func (s *site) awaitClosed(n int64) {
	s.t.Helper()
	s.await("the connections close", func() bool { return s.closed.Load() == n })
}

func TestConnectionsAreReusedUpToTheirUseCount(t *testing.T) {
	for name, start := range protocols {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, Options{MaxUses: 3}, start, func(w http.ResponseWriter, req *http.Request) {
				equal(t, "uses HTTP/2", req.ProtoMajor == 2, name == "http2")
				answerOK(w, req)
			})
			s.deliver(7)
			equal(t, "connections opened", s.opened.Load(), 3)
			equal(t, "dials", s.pool.Stats().Totals.Dials, 3)
			s.awaitClosed(2)
			equal(t, "idle connections", s.pool.Stats().Destinations[0].IdleConnections, 1)
			equal(t, "error from Drain", s.pool.Drain(t.Context()), nil)
			s.awaitClosed(3)
		})
	}
}

func TestEachCallInFlightHasItsOwnConnection(t *testing.T) {
	const calls = 8
	var arrived sync.WaitGroup
	s := newSite(t, Options{}, plainHTTP, func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	})
	for range 2 {
		arrived.Add(calls)
		var callers sync.WaitGroup
		for range calls {
			callers.Go(func() { s.deliver(1) })
		}
		callers.Wait()
	}
	equal(t, "connections opened", s.opened.Load(), calls)
	s.pool.Drop("site")
	s.awaitClosed(calls)
}

func TestIdleConnectionsAreRetired(t *testing.T) {
	s := newSite(t, Options{IdleTimeout: 20 * ms, MaxActive: time.Hour}, plainHTTP, answerOK)
	// The destination itself stays in use.
	equal(t, "error", s.pool.Submit(Delivery{Destination: "site", Call: hang}), nil)
	s.deliver(1)
	s.awaitClosed(1)
}

func TestAConnectionThatTheServerClosedIsNotLentAgain(t *testing.T) {
	s := newSite(t, Options{IdleTimeout: time.Hour}, plainHTTP, answerOK)
	s.deliver(1)
	s.CloseClientConnections()
	s.await("the client notice", func() bool {
		s.pool.lock()
		defer s.pool.unlock()
		return s.pool.destinations["site"].idle[0].Err() != nil
	})
	s.deliver(1)
	equal(t, "connections opened", s.opened.Load(), 2)
}

func TestSpoiltConnectionsAreDropped(t *testing.T) {
	handler := func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		switch req.URL.Path {
		case "/abort":
			panic(http.ErrAbortHandler)
		case "/close":
			w.Header().Set("Connection", "close")
		case "/truncate":
			w.Header().Set("Content-Length", "100")
		}
		answerOK(w, req)
	}
	for path, fails := range map[string]bool{"/abort": true, "/close": false, "/truncate": true} {
		t.Run(path[1:], func(t *testing.T) {
			s := newSite(t, Options{}, plainHTTP, handler)
			equal(t, "failed", s.try(Delivery{Call: s.post(path)}) != nil, fails)
			s.awaitClosed(1)
			s.deliver(1)
			equal(t, "connections opened", s.opened.Load(), 2)
		})
	}
}

func TestACallPastItsMaximumActiveTimeLosesItsConnection(t *testing.T) {
	for name, start := range protocols {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, Options{IdleTimeout: time.Hour}, start, func(w http.ResponseWriter, req *http.Request) {
				_, _ = io.Copy(io.Discard, req.Body)
				if req.URL.Path == "/in-the-body" {
					w.(http.Flusher).Flush()
				}
				if req.URL.Path != "/" {
					<-req.Context().Done()
					panic(http.ErrAbortHandler) // returning could still complete the answer while TLS closes
				}
			})
			for i, hangs := range []string{"/before-the-header", "/in-the-body"} {
				s.deliver(1)
				err := s.try(Delivery{Call: s.post(hangs), MaxActive: 20 * ms})
				equal(t, "timed out", errors.Is(err, context.DeadlineExceeded), true)
				s.awaitClosed(int64(i + 1))
			}
		})
	}
}

func TestDropClosesABorrowedConnection(t *testing.T) {
	s := newSite(t, Options{IdleTimeout: time.Hour}, plainHTTP, answerOK)
	answered := make(chan error)
	equal(t, "error", s.pool.Submit(Delivery{Destination: "site", Call: func(ctx context.Context) error {
		answered <- s.post("/")(ctx)
		return hang(ctx)
	}}), nil)
	equal(t, "error", <-answered, nil)
	s.pool.Drop("site")
	s.awaitClosed(1)
}

func TestConnectionsAreNotSharedBetweenHosts(t *testing.T) {
	first, second := newSite(t, Options{}, plainHTTP, answerOK), newSite(t, Options{}, plainHTTP, answerOK)
	second.pool, second.client = first.pool, first.client
	for range 2 {
		first.deliver(1)
		second.deliver(1)
	}
	equal(t, "connections opened", [2]int64{first.opened.Load(), second.opened.Load()}, [2]int64{1, 1})
}

func TestThePoolDialsThroughTheBaseTransport(t *testing.T) {
	s := newSite(t, Options{}, plainHTTP, answerOK)
	errRefused := errors.New("this address is not allowed")
	s.client.Transport = Transport(&http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, errRefused },
	})
	equal(t, "refused by the dialer", errors.Is(s.try(Delivery{Call: s.post("/")}), errRefused), true)
	equal(t, "connections opened", s.opened.Load(), 0)
}

func TestARequestOutsideACallGoesToTheBaseTransport(t *testing.T) {
	s := newSite(t, Options{}, plainHTTP, answerOK)
	equal(t, "error", s.post("/")(t.Context()), nil)
	equal(t, "dials", s.pool.Stats().Totals.Dials, 0)
}

func TestARequestThatOutlivesItsCallLeaksNoConnection(t *testing.T) {
	s := newSite(t, Options{}, plainHTTP, answerOK)
	var kept context.Context
	equal(t, "error", s.try(Delivery{Call: func(ctx context.Context) error {
		kept = context.WithoutCancel(ctx)
		return nil
	}}), nil)
	if err := s.post("/")(kept); err == nil || !strings.Contains(err.Error(), "outlived its call") {
		t.Errorf("the request returned %v", err)
	}
	s.awaitClosed(1)
}
