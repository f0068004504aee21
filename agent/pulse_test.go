package agent_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// witnessBoard copies the store at each pulse, as a power cut would leave it.
type witnessBoard struct {
	from, to string
	pulses   int
}

func (*witnessBoard) Run(ctx context.Context, _ drivers.Wiring, events drivers.BoardEvents) {
	events.Health(nil)
	<-ctx.Done()
}

func (b *witnessBoard) Pulse(context.Context, config.Output) error {
	b.pulses++
	return errors.Join(os.CopyFS(b.to, os.DirFS(b.from)), errors.New("no reply"))
}

func TestAPulseIsOnDiskFirstAndIsNeverRepeated(t *testing.T) {
	dir := t.TempDir()
	const lot = "lot = 'central'\nversion = 1\ncurrency = 'CNY'\ntime_zone = 'UTC'\n[[tariff]]\nsteps = [{ every = '1h', price = '5.00' }]\n"
	gate, err := config.ParseGate(filepath.Join(dir, "gate.toml"), []byte(`gate = "north"
lot_file = "lot.toml"
io.board.driver = "external"
lane = [{ id = "in", direction = "entry", camera = { driver = "serial", port = "camera" }, open = { io = "board", line = 0 } }]
`))
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "lot.toml"), []byte(lot), 0o600)); err != nil {
		t.Fatal(err)
	}
	board := &witnessBoard{from: gate.DataDir, to: filepath.Join(dir, "copy")}
	err = agent.Pulse(t.Context(), agent.Options{Gate: gate, Boards: map[string]drivers.Board{"board": board}}, "in", " new\nrelay ")
	if err == nil || !strings.Contains(err.Error(), "recorded, but its pulse failed: no reply") || board.pulses != 1 {
		t.Fatalf("%d pulses, and %v", board.pulses, err)
	}

	copied, err := store.Open(board.to, gate.ID)
	if err != nil {
		t.Fatal(err)
	}
	defer copied.Close()
	facts, err := copied.Tail(10)
	if err != nil || len(facts) != 1 {
		t.Fatalf("%d facts, and %v", len(facts), err)
	}
	if f := facts[0]; f.Body != (fact.Opened{Lane: "in", Reason: fact.ReasonTest}) || f.Personal.Note != "new relay" || f.Gate != "north" || f.Lot != "central" {
		t.Errorf("the record is %s", f.Record())
	}
}
