package test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// privacyFilesHolding searches the raw bytes of every file under some folders.
func privacyFilesHolding(t *testing.T, text string, dirs ...string) (names []string) {
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if raw, _ := os.ReadFile(path); strings.Contains(string(raw), text) {
					names = append(names, path)
				}
			}
			return err
		}))
	}
	return names
}

type privacyErasure struct {
	State   string
	Stays   int
	Pending []string `json:"pending_gates"`
}

func TestAnErasureReachesAGateThatWasOfflineAndWhatItRecordedMeanwhile(t *testing.T) {
	t.Parallel()
	const forgotten = "ZK4821Q"
	s := startSite(t, rig.Lot{Keys: holdOffline})
	north, south := s.newGate(rig.Wiring{Gate: "north"}), s.startGate("south")
	target := hardware.Target{Address: fixedAddress(t), Username: "in", Password: cameraPassword}
	writeFile(t, filepath.Join(north.Dir, "camera-password"), cameraPassword)
	editFile(t, north.GateFile, serialEntry, fmt.Sprintf(`camera = { driver = "hikvision", listen = %q, password_file = "camera-password" }`, target.Address))
	north.start()
	north.awaitVersion(1)
	north.awaitSynced()
	camera := switchOnCamera(t, "hikvision", target)
	must(t, camera.See(hardware.Sighting{Plate: forgotten, Picture: []byte("\xff\xd8\xffpicture of " + forgotten)}))
	north.awaitCar("in", forgotten, "admitted")
	s.pay(forgotten)
	north.drive("out", forgotten, "paid")
	s.awaitAgreement([]visit{{Plate: forgotten, Exit: "paid", Paid: fee}}, north, south)

	plate := func(args ...string) outcome {
		return run(t, filepath.Join(binDir, "boomgate-cloud"), append([]string{"plate", "--lot", s.lot.Name(), "--url", s.URL, "--token-file", filepath.Join(s.dir, "admin.token")}, args...)...)
	}
	export := decode[struct {
		Stays []struct {
			Paid     int
			Pictures []struct{ Side, State, URL string }
		}
	}](t, plate("export", "zk-4821 q").want(t, 0).stdout)
	exported := export.Stays[0]
	must(t, same("the export", []any{exported.Paid, len(exported.Pictures), exported.Pictures[0].State}, []any{fee, 1, "held"}))
	must(t, contains("the picture", get(t, s.Client, exported.Pictures[0].URL), forgotten))

	north.cut()
	south.cut()
	south.enter(forgotten)
	south.takeCash(forgotten, fee).want(http.StatusOK)
	south.drive("out", forgotten, "paid")
	north.mend()
	must(t, contains("the refusal", plate("erase", forgotten).want(t, 1).stderr, "--yes"))
	plate("erase", "--yes", forgotten).want(t, 0)
	awaitErasure := func(want privacyErasure) {
		eventually(t, func() error {
			list := decode[struct{ Erasures []privacyErasure }](t, get(t, s.Client, "/api/v1/lots/"+s.lot.Name()+"/erasures"))
			return same("erasures", list.Erasures, []privacyErasure{want})
		})
	}
	awaitErasure(privacyErasure{"waiting", 1, []string{"south"}})
	must(t, same("files with the plate at the gate that is online", privacyFilesHolding(t, forgotten, north.Dir), nil))
	must(t, same("files with the plate at the other", len(privacyFilesHolding(t, forgotten, south.Dir)), 1))

	south.mend()
	awaitErasure(privacyErasure{"done", 2, []string{}})
	s.awaitAgreement([]visit{{Exit: "paid", Paid: fee}, {Exit: "paid", Paid: fee}}, north, south)
	eventually(t, func() error {
		return same("files with the plate", privacyFilesHolding(t, forgotten, s.dir, north.Dir, south.Dir), nil)
	})
	said := []string{s.Log(), north.Log(), south.Log(), plate("erasures").want(t, 0).stdout, get(t, s.Client, "/api/v1/audit"),
		get(t, s.Client, "/api/v1/lots/"+s.lot.Name()+"/stays"), get(t, north.Client, "/api/v1/stays"), get(t, south.Client, "/api/v1/stays")}
	must(t, same("mentions in logs and answers", strings.Count(strings.Join(said, "\n"), forgotten), 0))
	must(t, contains("the export", plate("export", forgotten).want(t, 0).stdout, `"stays": []`, `"facts": []`))
}
