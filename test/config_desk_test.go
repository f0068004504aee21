package test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

type deskResult struct {
	SHA256, Error, Diff string
	OK, Changed         bool
	Version             int
	Prices              []struct{ Length string }
}

// deskPublish is an operator with an MQTT client, who waits for the answer to their own file.
func (s *site) deskPublish(lot string, retain bool, text []byte) (result deskResult) {
	s.t.Helper()
	client, topic := dial(s.t, s.brokerURL()), "boomgate/v1/lots/"+lot+"/config/"
	results := subscribe(s.t, client, topic+"result")
	must(s.t, finish(client.Publish(topic+"set", 1, retain, text)))
	for result.SHA256 != fmt.Sprintf("%x", sha256.Sum256(text)) {
		select {
		case m := <-results:
			result = decode[deskResult](s.t, string(m.Payload()))
		case <-time.After(patience):
			s.t.Fatal("the cloud did not answer")
		}
	}
	return result
}

func (s *site) deskRun(status int, args ...string) string {
	s.t.Helper()
	args = append(append([]string{"config"}, args...), "--url", s.URL, "--token-file", filepath.Join(s.dir, "admin.token"))
	ended := run(s.t, filepath.Join(binDir, "boomgate-cloud"), args...).want(s.t, status)
	return ended.stdout + ended.stderr
}

func (s *site) deskAwaitStatus(rows ...string) {
	s.t.Helper()
	eventually(s.t, func() error {
		return contains("the status", strings.Join(strings.Fields(s.deskRun(0, "status", "central")), " "), rows...)
	})
}

func TestALotFileIsChangedByMQTTAndTheCommandLineAndRolledBack(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")

	second := []byte("\ufeff" + strings.ReplaceAll("# 涨价\n"+string(rig.Lot{Version: 2, Price: "6.00"}.Text()), "\n", "\r\n"))
	result := s.deskPublish("central", true, second)
	must(t, same("ok, changed and priced", []bool{result.OK, result.Changed, len(result.Prices) > 0}, []bool{true, true, true}))
	must(t, contains("the diff", result.Diff, "-version = 1\n+version = 2\n"))
	g.awaitVersion(2)
	result = s.deskPublish("central", false, second)
	must(t, same("a repeat is ok, and changed", []bool{result.OK, result.Changed}, []bool{true, false}))
	must(t, contains("the error", s.deskPublish("central", false, rig.Lot{Version: 3, Price: "five"}.Text()).Error, "price"))
	must(t, contains("the error", s.deskPublish("airport", false, rig.Lot{Version: 3}.Text()).Error, `"central"`, `"airport"`))
	call(t, s.Client, http.MethodGet, "/api/v1/lots/airport/config", "").want(http.StatusNotFound)
	must(t, same("a new lot's version", s.deskPublish("airport", false, rig.Lot{ID: "airport"}.Text()).Version, 1))

	s.deskAwaitStatus("north true 2 up to date")
	g.cut()
	path := filepath.Join(t.TempDir(), "lot.toml")
	writeFile(t, path, strings.Replace(s.deskRun(0, "get", "central"), "6.00", "8.00", 1))
	must(t, contains("check", s.deskRun(0, "check", path), "Version 2 of lot central"))
	must(t, contains("diff", s.deskRun(1, "diff", path), "6.00", "->", "8.00", "which mqtt set", "raise it to 3"))
	must(t, contains("diff", s.deskRun(0, "diff", path, "--base", "2", "--json"), `"ok":true`, `"version":3`))
	must(t, contains("set", s.deskRun(0, "set", path, "--base", "2"), "Version 3 of lot central is in force"))
	s.deskAwaitStatus("north false 2 behind")

	// The retained version 2 comes again with the cloud's next connection, ahead of anything published later.
	s.Kill()
	s.start()
	g.mend()
	s.deskAwaitStatus("Version 3", "north true 3 up to date")
	must(t, contains("the error", s.deskPublish("central", false, second).Error, "older than 3"))

	must(t, contains("rollback", s.deskRun(0, "rollback", "central", "2"), "Version 4"))
	must(t, same("the text", s.deskRun(0, "get", "central"), strings.Replace(string(second), "version = 2", "version = 4", 1)))
	must(t, contains("rollback", s.deskRun(1, "rollback", "central", "7"), "no version"))
	s.deskAwaitStatus("north true 4 up to date")
	type version struct {
		Version, Restores int
		Author            string
		Gates             []string
	}
	must(t, same("the history", decode[struct{ Versions []version }](t, s.deskRun(0, "history", "central", "--json")).Versions,
		[]version{{4, 2, "admin", []string{"north"}}, {3, 0, "admin", []string{}}, {2, 0, "mqtt", []string{}}, {1, 0, "admin", []string{}}}))
	must(t, contains("version 2", get(t, s.Client, "/api/v1/lots/central/config/versions/2"), `"was":1`, `"author":"mqtt"`, "+# 涨价"))
	must(t, contains("the audit trail", get(t, s.Client, "/api/v1/audit?lot=central"), `"actor":"mqtt"`))

	s.lot = rig.Lot{Version: 4, Price: "6.00"}
	s.newGate(rig.Wiring{Gate: "south", Lot: &rig.Lot{Version: 9}}).start()
	s.deskAwaitStatus("south true 9 refused", "older than 9")
}
