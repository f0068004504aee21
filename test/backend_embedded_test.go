//go:build !services

package test

import (
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// backEnd is the cloud's own broker, and SQLite.
type backEnd struct{ brokerAddress string }

func startSharedServers(*rig.Scratch) error { return nil }

func newBackEnd(t *testing.T) backEnd { return backEnd{fixedAddress(t)} }

// startLoneBroker returns the URL of a broker on which no cloud answers. It is the kind that the cloud embeds.
func startLoneBroker(t *testing.T) string {
	address := netip.MustParseAddrPort(fixedAddress(t))
	broker, err := server.NewServer(&server.Options{
		ServerName: "lone", DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		MQTT: server.MQTTOpts{Host: address.Addr().String(), Port: int(address.Port())},
	})
	must(t, err)
	broker.Start()
	t.Cleanup(func() {
		broker.Shutdown()
		broker.WaitForShutdown()
	})
	must(t, same("whether the broker is ready", broker.ReadyForConnections(patience), true))
	return "tcp://" + address.String()
}

func (b backEnd) brokerURL() string   { return "tcp://" + b.brokerAddress }
func (b backEnd) cloudTables() string { return rig.EmbeddedBroker(b.brokerAddress) }

// The broker lives and dies with the cloud.
func (s *site) killBroker()    { s.Kill() }
func (s *site) restartBroker() { s.start() }
func (s *site) restartAll()    { s.start() }

// silence leaves a gate's messages unanswered while its broker lives, by shutting the gate out.
func (s *site) silence(g *gate) (undo func()) {
	call(s.t, s.Client, http.MethodDelete, "/api/v1/lots/"+s.lot.Name()+"/gates/"+g.id, "").want(http.StatusNoContent)
	return func() { s.register(g.id) }
}

// backUp copies the data of a cloud that is stopped. It must be stopped for restore too.
func (s *site) backUp() (restore func()) {
	data, backup := filepath.Join(s.dir, "cloud-data"), filepath.Join(s.dir, "backup")
	must(s.t, os.CopyFS(backup, os.DirFS(data)))
	return func() {
		must(s.t, os.RemoveAll(data))
		must(s.t, os.Rename(backup, data))
	}
}
