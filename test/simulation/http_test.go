package simulation

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// listener takes connections that are made in memory. Virtual time stands still for a goroutine that waits on a socket.
type listener struct {
	arrivals chan net.Conn
	closed   chan struct{}
	once     sync.Once
}

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 80}

// localConn passes for one from the booth's own computer.
type localConn struct{ net.Conn }

func (localConn) RemoteAddr() net.Addr { return loopback }

func newListener() *listener {
	return &listener{arrivals: make(chan net.Conn), closed: make(chan struct{})}
}

func (*listener) Addr() net.Addr { return loopback }

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.arrivals:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) offer(ctx context.Context, conn net.Conn) error {
	select {
	case l.arrivals <- conn:
		return nil
	case <-l.closed:
		return net.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

const apiURL = "http://127.0.0.1/api/v1"

// call asks the node's API as its admin, or from its booth.
func (n *node) call(method, path, body string, answer any) bool {
	request, err := http.NewRequest(method, apiURL+path, strings.NewReader(body))
	must(n.t, err)
	if !n.isGate() {
		request.Header.Set("Authorization", "Bearer "+n.secret("admin.token"))
	}
	return n.send(request, "", answer)
}

func (n *node) secret(file string) string {
	return get(n.world, func() string {
		text, err := os.ReadFile(filepath.Join(n.dir, file))
		must(n.t, err)
		return strings.TrimSpace(string(text))
	})
}

// send reports whether a request was answered with 2xx. The answer is an output, of the given moment.
func (n *node) send(request *http.Request, m moment, answer any) bool {
	p := get(n.world, n.running)
	if p == nil {
		return false
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		return ours, p.web.offer(ctx, localConn{theirs})
	}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return err == nil && get(n.world, func() bool {
		if !p.emit(m) {
			return false
		}
		if response.StatusCode/100 != 2 {
			refusal := response.StatusCode == http.StatusConflict || response.StatusCode == http.StatusNotFound
			n.require(refusal, programFailed, "%s answered %s %s with %d %s", n.name, request.Method, request.URL.Path, response.StatusCode, text)
			return false
		}
		if answer != nil {
			must(n.t, json.Unmarshal(text, answer))
		}
		return true
	})
}

// listedStay is a stay as the gate's and the cloud's APIs show it.
type listedStay struct {
	ID        string    `json:"id"`
	Plate     string    `json:"plate"`
	EnteredAt time.Time `json:"entered_at"`
	ExitedAt  time.Time `json:"exited_at"`
	Reason    string    `json:"exit_reason"`
	Due       int       `json:"due"`
	Paid      int       `json:"paid"`
}

// stays returns the node's stays by plate, for one plate or for all.
func (n *node) stays(plate string) map[string][]listedStay {
	path := "/stays"
	if !n.isGate() {
		path = "/lots/" + lotID + path
	}
	var list struct{ Stays []listedStay }
	n.call(http.MethodGet, path+"?limit=1000&plate="+plate, "", &list)
	byPlate := map[string][]listedStay{}
	for _, s := range list.Stays {
		byPlate[s.Plate] = append(byPlate[s.Plate], s)
	}
	return byPlate
}
