// Package running finds the agent of a gate file on this computer, for tools that must not compete with it.
package running

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/sync/wire"
)

const maxAnswer = 1 << 20

// A connection that is never reused is one on which nothing is sent a second time.
var client = &http.Client{
	Timeout:       15 * time.Second,
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Agent is a running agent that has answered.
type Agent struct {
	URL    string
	Status wire.GateStatus
}

// Find returns nil if the agent is stopped, and an error if it runs but cannot be asked.
func Find(ctx context.Context, gate *config.Gate) (*Agent, error) {
	locked, lockErr := storeLocked(gate.DataDir)
	if lockErr == nil && !locked {
		return nil, nil
	}
	// The store may be closed to this user, which leaves only asking.
	agent, err := ask(ctx, gate)
	if err != nil && locked {
		return nil, fmt.Errorf("a boomgate is using the store in %s, but cannot be asked on %s: %w", gate.DataDir, gate.Listen, err)
	}
	return agent, nil
}

func storeLocked(dir string) (bool, error) {
	file, err := os.Open(filepath.Join(dir, store.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	if err = unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}

func ask(ctx context.Context, gate *config.Gate) (*Agent, error) {
	host, port, err := net.SplitHostPort(gate.Listen)
	if err != nil {
		return nil, err
	}
	if port == "0" {
		return nil, errors.New("its port is chosen anew at each start")
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	a := &Agent{URL: "http://" + net.JoinHostPort(host, port)}
	answer, err := a.call(ctx, http.MethodGet, "/api/v1/status", nil)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(answer, &a.Status) != nil || a.Status.Gate != gate.ID {
		return nil, fmt.Errorf("what answers there is not gate %s", gate.ID)
	}
	return a, nil
}

// Pulse asks the agent to record a test of a lane's output, and to pulse it.
func (a *Agent) Pulse(ctx context.Context, lane, reason string) error {
	body, _ := json.Marshal(struct { // A string and a boolean always encode.
		Reason string `json:"reason"`
		Test   bool   `json:"test"`
	}{reason, true})
	_, err := a.call(ctx, http.MethodPost, "/api/v1/lanes/"+lane+"/open", body)
	return err
}

func (a *Agent) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode/100 != 2 {
		var problem struct{ Detail string }
		_ = json.Unmarshal(answer, &problem) // The status alone will do.
		return nil, fmt.Errorf("it answered %d, %.400q", response.StatusCode, problem.Detail)
	}
	return answer, err
}
