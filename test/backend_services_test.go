//go:build services

package test

import (
	"context"
	"fmt"
	"syscall"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

// backEnd is a Mosquitto, and a database in the PostgreSQL server that all tests share.
type backEnd struct {
	mosquitto   *services.Mosquitto
	databaseURL string
	// brokerKeys are more lines for the cloud's [mqtt] table.
	brokerKeys string
}

var postgres *services.Postgres

func startSharedServers(scratch *rig.Scratch) (err error) {
	if postgres, err = services.StartTestPostgres(context.Background()); err == nil {
		scratch.OnClose(postgres.Close)
	}
	return err
}

func newBackEnd(t *testing.T) backEnd {
	url, err := postgres.NewDatabase(t.Context())
	must(t, err)
	return backEnd{mosquitto: startMosquitto(t, services.MosquittoOptions{}), databaseURL: url}
}

func startMosquitto(t *testing.T, options services.MosquittoOptions) *services.Mosquitto {
	mosquitto, err := services.StartMosquitto(t.Context(), options)
	must(t, err)
	logOnFailure(t, "Mosquitto", mosquitto.Log)
	t.Cleanup(func() { must(t, mosquitto.Close()) })
	return mosquitto
}

// startLoneBroker returns the URL of a broker on which no cloud answers.
func startLoneBroker(t *testing.T) string { return startMosquitto(t, services.MosquittoOptions{}).URL }

func (b backEnd) brokerURL() string { return b.mosquitto.URL }

func (b backEnd) cloudTables() string {
	return fmt.Sprintf("[mqtt]\nbroker = %q\n%s[database]\nurl = %q\n", b.mosquitto.URL, b.brokerKeys, b.databaseURL)
}

func (s *site) killBroker()    { s.mosquitto.Kill() }
func (s *site) restartBroker() { must(s.t, s.mosquitto.Restart(s.t.Context())) }

// restartAll brings the cloud up first, since it must start without its broker.
func (s *site) restartAll() {
	s.start()
	s.restartBroker()
}

// silence leaves a gate's messages unanswered while its broker lives, by freezing the cloud.
func (s *site) silence(*gate) (undo func()) {
	must(s.t, s.Suspend())
	return func() { s.Signal(syscall.SIGCONT) }
}

// backUp copies the data of a cloud that is stopped. It must be stopped for restore too.
func (s *site) backUp() (restore func()) {
	backup, err := postgres.CopyDatabase(s.t.Context(), s.databaseURL)
	must(s.t, err)
	return func() { s.databaseURL = backup }
}
