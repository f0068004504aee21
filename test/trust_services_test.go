//go:build services

package test

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

// trustBroker readies the site's broker for certificates, and returns what an operator must do after each change.
func (s *site) trustBroker() (apply func()) {
	s.mosquitto.Kill()
	s.mosquitto.URL = strings.Replace(s.mosquitto.URL, "tcp://", "tls://", 1)
	url, started := s.mosquitto.URL, false
	return func() {
		if started {
			s.trustReload()
			return
		}
		s.mosquitto, started = startMosquitto(s.t, services.MosquittoOptions{IncludeDir: s.trustWriteFiles()}), true
		s.mosquitto.URL = url
	}
}

func (s *site) trustWriteFiles() (dir string) {
	dir = filepath.Join(s.dir, "mosquitto")
	s.trustManage("mqtt", "mosquitto", "--dir", dir, "--listen", strings.TrimPrefix(s.mosquitto.URL, "tls://"))
	return dir
}

func (s *site) trustReload() {
	s.trustWriteFiles()
	must(s.t, s.mosquitto.Reload(s.t.Context()))
}

// trustSetPrices has an MQTT user publish a lot file, with the stock client and the flags that it is told.
func (s *site) trustSetPrices(g *gate) {
	_, flags, _ := strings.Cut(s.trustManage("mqtt", "add", "pricing", "--lots", "central", "--dir", s.t.TempDir()), "\n")
	s.trustReload()
	const topic = "boomgate/v1/lots/central/config/"
	args := append(strings.Fields(flags), "-W", "45", "-t", topic+"set", "-e", topic+"result", "-m", string(rig.Lot{Version: 2}.Text()))
	result, err := exec.CommandContext(s.t.Context(), "mosquitto_rr", args...).CombinedOutput()
	must(s.t, contains("the result", string(result), `"ok":true`))
	must(s.t, err)
	g.awaitVersion(2)
}
