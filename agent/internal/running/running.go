// Package running finds the agent of a gate file on this computer, for tools that must not compete with it.
package running

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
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

	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/sync/wire"
)

const maxAnswer = 1 << 20

// Agent is a running agent that has answered.
type Agent struct {
	URL    string
	Status wire.GateStatus

	client *http.Client
	// token is empty, for the reason in noToken, where this user cannot read it.
	token   string
	noToken error
}

// URL is that of a gate's booth page at an address.
func URL(gate *config.Gate, address string) string {
	if gate.Booth.CertFile != "" {
		return "https://" + address
	}
	return "http://" + address
}

func clientFor(gate *config.Gate) *http.Client {
	return &http.Client{
		Timeout: 15 * time.Second,
		// A connection that is never reused is one on which nothing is sent a second time.
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{
			// The certificate is for the name that others use, so it is known by its bytes instead.
			InsecureSkipVerify: true,
			VerifyConnection:   func(c tls.ConnectionState) error { return isInFile(c.PeerCertificates[0].Raw, gate.Booth.CertFile) },
		}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func isInFile(certificate []byte, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if bytes.Equal(block.Bytes, certificate) {
			return nil
		}
	}
	return fmt.Errorf("its certificate is not the one in %s", path)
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
	a := &Agent{URL: URL(gate, net.JoinHostPort(host, port)), client: clientFor(gate)}
	a.token, a.noToken = secret.Read(staff.TokenFile(gate.DataDir))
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

// Snapshot copies the agent's store, however long that takes.
func (a *Agent) Snapshot(ctx context.Context, to io.Writer) error {
	if a.noToken != nil {
		return fmt.Errorf("run this as the gate's own user, usually with sudo -u boomgate: %w", a.noToken)
	}
	patient := *a.client
	patient.Timeout = 0
	answer, err := a.send(ctx, &patient, http.MethodGet, "/api/v1/snapshot", nil)
	if err != nil {
		return err
	}
	defer answer.Close()
	_, err = io.Copy(to, answer)
	return err
}

func (a *Agent) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	answer, err := a.send(ctx, a.client, method, path, body)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	return io.ReadAll(io.LimitReader(answer, maxAnswer))
}

func (a *Agent) send(ctx context.Context, client *http.Client, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set(staff.InstallerHeader, staff.Account())
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized && a.noToken != nil {
		return nil, fmt.Errorf("the gate has staff, so run this as its own user, usually with sudo -u boomgate: %w", a.noToken)
	}
	var problem struct{ Detail string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&problem) // The status alone will do.
	return nil, fmt.Errorf("it answered %d, %.400q", response.StatusCode, problem.Detail)
}
