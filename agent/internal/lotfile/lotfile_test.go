package lotfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/money"
)

func file(version int, price string) string { return gatetest.LotFile(version, price, "") }

var otherLot = strings.Replace(file(9, "9"), "central", "airport", 1)

type gate struct {
	*gatetest.Core
	t   *testing.T
	dir string
}

// run starts a gate with a file on its disk, or with none if that is empty.
func run(t *testing.T, local string, test func(*gate)) {
	synctest.Test(t, func(t *testing.T) {
		g := &gate{t: t, dir: t.TempDir()}
		gatetest.Check(t, g.restart(local))
		test(g)
	})
}

func (g *gate) restart(local string) error {
	if g.Core != nil {
		gatetest.Check(g.t, g.Stop())
	}
	g.Core = gatetest.Start(g.t, g.dir)
	path := ""
	if local != "" {
		path = filepath.Join(g.dir, "lot.toml")
		gatetest.Check(g.t, os.WriteFile(path, []byte(local), 0o600))
	}
	return g.LotFile.Load(path)
}

func (g *gate) expect(price money.Amount, refused bool) {
	g.t.Helper()
	policy := g.LotFile.Policy()
	if got := policy.Tariff.Steps[0].Price; got != price || !gatetest.Must(g.Store.HasTariff(policy.Hash)) {
		g.t.Fatalf("the price is %d, want %d with its tariff stored", got, price)
	}
	if refused {
		g.ExpectAlarms(g.t, alarm.ConfigRefused)
	} else {
		g.ExpectAlarms(g.t)
	}
}

func TestWhichFileIsInForceAfterARestart(t *testing.T) {
	for name, test := range map[string]struct {
		overMQTT, onDisk string
		price            money.Amount
		refused          bool
	}{
		"unchanged":                       {"", file(2, "2"), 200, false},
		"edited in place":                 {"", file(2, "7"), 700, false},
		"raised":                          {"", file(3, "7"), 700, false},
		"lowered":                         {"", file(1, "7"), 200, true},
		"broken":                          {"", "lot =", 200, true},
		"for another lot":                 {"", otherLot, 200, true},
		"no longer named":                 {"", "", 200, false},
		"overtaken by MQTT":               {file(5, "5"), file(2, "2"), 500, false},
		"level with MQTT":                 {file(5, "5"), file(5, "7"), 500, false},
		"ahead of MQTT":                   {file(5, "5"), file(6, "7"), 700, false},
		"broken after MQTT":               {file(5, "5"), "lot =", 500, true},
		"a refused file leaves no traces": {file(5, "bad"), file(2, "2"), 200, false},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, file(2, "2"), func(g *gate) {
				g.LotFile.Offer([]byte(test.overMQTT))
				gatetest.Check(g.t, g.restart(test.onDisk))
				g.expect(test.price, test.refused)
				gatetest.Check(g.t, g.restart(""))
				g.expect(test.price, false)
			})
		})
	}
}

func TestARefusalNamesTheKeyAndTheReason(t *testing.T) {
	run(t, file(2, "2"), func(g *gate) {
		for text, want := range map[string]string{
			file(1, "7"):   "version: 1 is older than 2",
			file(2, "7"):   "version: 2 is already in force",
			otherLot:       `lot: the file is for "airport"`,
			file(3, "7,5"): `tariff[1].steps[1].price: "7,5" is not a price`,
			`{"lot": 1}`:   "not valid TOML",
		} {
			g.LotFile.Offer([]byte(text))
			g.expect(200, true)
			if got := g.LotFile.Refusal(); !strings.Contains(got, want) {
				g.t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func TestWhatEndsARefusal(t *testing.T) {
	for text, price := range map[string]money.Amount{"": 200, file(2, "2") + "# again": 200, file(3, "7"): 700} {
		run(t, file(2, "2"), func(g *gate) {
			g.LotFile.Offer([]byte("junk"))
			g.LotFile.Offer([]byte(text))
			g.expect(price, false)
			if got := g.LotFile.Refusal(); got != "" {
				g.t.Errorf("still refusing: %s", got)
			}
		})
	}
}

// A longer one would not fit in the will, and the gate could never connect again.
func TestARefusalIsShort(t *testing.T) {
	var text strings.Builder
	for i := range 50 {
		fmt.Fprintf(&text, "'%d%s' = 1\n", i, strings.Repeat("<", 4000))
	}
	run(t, file(2, "2"), func(g *gate) {
		g.LotFile.Offer([]byte(text.String()))
		if size := len(g.LotFile.Refusal()); size == 0 || size > 2000 {
			g.t.Errorf("the refusal has %d bytes", size)
		}
	})
}

func TestAGateWithNoFile(t *testing.T) {
	run(t, "", func(g *gate) {
		g.ExpectAlarms(g.t, alarm.NoLotFile)
		if g.restart("lot =") == nil {
			g.t.Error("it started on a broken file, with none to fall back on")
		}
		gatetest.Check(g.t, g.restart(""))
		g.LotFile.Offer([]byte(file(1, "5")))
		g.expect(500, false)
	})
}

func TestAnUnchangedTariffIsRecordedOnce(t *testing.T) {
	run(t, file(1, "5"), func(g *gate) {
		g.LotFile.Offer([]byte(file(2, "5")))
		gatetest.Check(g.t, g.restart(file(3, "5.00")))
		if facts, version := g.Store.Tally().Head.N, g.LotFile.Policy().Version; facts != 1 || version != 3 {
			g.t.Errorf("%d facts, at version %d", facts, version)
		}
	})
}

func TestAFileThatCannotBeSavedIsNotApplied(t *testing.T) {
	run(t, file(1, "5"), func(g *gate) {
		g.Spoil(func() error { return syscall.ENOSPC })
		g.LotFile.Offer([]byte(file(2, "7")))
		if got := g.LotFile.Refusal(); g.LotFile.Policy().Version != 1 || !strings.Contains(got, "cannot be saved") {
			g.t.Errorf("version %d is in force, refusing with %q", g.LotFile.Policy().Version, got)
		}
	})
}
