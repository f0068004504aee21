package released

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/sync/link"
)

// Fixtures are written at Written and read at Opened, whatever the date is. Recorded answers depend on both.
// Stays begin on the minute, and stopping a server takes a random moment, so Opened is well clear of any fee's step.
var (
	Written = time.Date(2026, 3, 2, 4, 0, 0, 0, time.UTC)
	Opened  = Written.Add(3*time.Hour + 20*time.Second)
)

// At runs work in virtual time, from an instant.
func At(t *testing.T, instant time.Time, work func(*testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(instant))
		work(t)
	})
}

// Server is a program that runs in virtual time, which would stand still for a socket. It is that program's listener.
type Server struct {
	// Token is sent with each request.
	Token    string
	t        *testing.T
	arrivals chan net.Conn
	closed   chan struct{}
	closing  sync.Once
	stop     func()
}

// Start returns once the program waits for requests, and has read what it reads in the background.
func Start(t *testing.T, run func(context.Context, net.Listener) error) *Server {
	t.Helper()
	s := &Server{t: t, arrivals: make(chan net.Conn), closed: make(chan struct{})}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer s.Close()
		if err := run(ctx, s); err != nil {
			t.Errorf("the program ended with: %v", err)
		}
	}()
	s.stop = func() { cancel(); <-ended }
	t.Cleanup(s.stop)
	s.Get("/healthz")
	synctest.Wait()
	return s
}

func (s *Server) Stop() { s.stop() }

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 80}

type localConn struct{ net.Conn }

func (localConn) RemoteAddr() net.Addr { return loopback }

func (*Server) Addr() net.Addr { return loopback }

func (s *Server) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (s *Server) Accept() (net.Conn, error) {
	select {
	case conn := <-s.arrivals:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *Server) dial(context.Context, string, string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case s.arrivals <- localConn{theirs}:
		return ours, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *Server) Get(path string) []byte {
	s.t.Helper()
	return s.Call(http.MethodGet, path, "")
}

// Call fails the test unless the answer is 2xx. The path may be a whole URL.
func (s *Server) Call(method, path, body string) []byte {
	s.t.Helper()
	if strings.HasPrefix(path, "/") {
		path = "http://127.0.0.1" + path
	}
	request := Must(http.NewRequest(method, path, strings.NewReader(body)))
	if request.Header.Set("Accept", "application/json"); s.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: s.dial}}
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text := Must(io.ReadAll(response.Body))
	if response.StatusCode/100 != 2 {
		s.t.Errorf("%s %s: %s %.500s", method, path, response.Status, text)
	}
	return text
}

// Ask adds the answers of some routes. It leaves out the wording of alarms, validations and a quote's lines, which is for people.
func (s *Server) Ask(into Answers, routes []string) {
	s.t.Helper()
	for _, route := range routes {
		into["GET "+route] = withoutWording(tree(s.Get("/api/v1" + route)))
	}
}

func withoutWording(value any) any {
	switch parts := value.(type) {
	case map[string]any:
		if parts["code"] != nil || parts["amount"] != nil {
			delete(parts, "text")
		}
		delete(parts, "gives")
		for _, part := range parts {
			withoutWording(part)
		}
	case []any:
		for _, part := range parts {
			withoutWording(part)
		}
	}
	return value
}

// Link is a broker that drops what it is sent, and hands the test the session. It needs room for one.
type Link chan link.Session

func (l Link) Run(ctx context.Context, session link.Session) {
	session.Up()
	l <- session
	<-ctx.Done()
}

func (Link) Send(link.Message) {}
