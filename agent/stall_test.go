package agent_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// hang makes a file that reads once as empty, and then keeps a writer waiting until release is called.
func hang(t *testing.T, path string) (release func()) {
	gatetest.Check(t, unix.Mkfifo(path, 0o600))
	go os.WriteFile(path, nil, 0) //nolint:errcheck // The gate would then never start.
	var reader *os.File
	t.Cleanup(func() { reader.Close() })
	return func() { reader = gatetest.Must(os.OpenFile(path, os.O_RDWR, 0)) }
}

func TestAGateStartsAndFreesAPaidCarWhileAWriteHangs(t *testing.T) {
	t.Parallel()
	dir, car, now := t.TempDir(), gatetest.NewVisit("PAID1"), time.Now()
	data := parseGate(dir, gatetest.GateFile).DataDir
	stored := gatetest.Must(store.Open(data, "north"))
	gatetest.Check(t, stored.Commit(store.Batch{Facts: []fact.Fact{gatetest.Tariff(now), car.Entered(now.Add(-time.Hour / 2)), car.Paid(now, 500)}}))
	gatetest.Check(t, stored.Close())

	defer hang(t, filepath.Join(data, "alive"))()
	g := start(t, dir)
	g.out.Read(drivers.Read{Text: "PAID1", Confidence: 1})
	g.expectPulse(1)
}
