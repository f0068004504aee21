package bench

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	passCount = 50_000
	quietFor  = 5 * time.Second
	// passCars are enough to pay for 150 s.
	passCars = 1500
)

// PassesResult times a file of passes on its way to two gates, and the paid flags that go meanwhile.
type PassesResult struct {
	Passes int `json:"passes"`
	// These two run from the start of the upload: to its answer, and until a gate that is online holds every pass.
	ImportS float64 `json:"import_s"`
	ToGateS float64 `json:"to_gate_s"`
	// CatchUpS runs from the start of a gate that was off meanwhile.
	CatchUpS float64 `json:"catch_up_s"`
	// RepeatS is the same file again.
	RepeatS float64 `json:"repeat_s"`
	// BareS puts as many values of a pass's size in a bbolt file on the same disk.
	BareS float64 `json:"bare_s"`

	Quiet   FlagTimes `json:"flags_quiet"`
	Import  FlagTimes `json:"flags_during_import"`
	CatchUp FlagTimes `json:"flags_during_catch_up"`
}

func (r PassesResult) String() string {
	return fmt.Sprintf(`%d passes
  imported in %.1f s, and at an online gate in %.1f s; the same file again %.1f s
  at a gate that was off %.1f s  bare store %.1f s
notice to paid flag
  with nothing else to do  %v
  during the import        %v
  while catching up        %v`, r.Passes, r.ImportS, r.ToGateS, r.RepeatS, r.CatchUpS, r.BareS, r.Quiet, r.Import, r.CatchUp)
}

type passesBench struct {
	setup   Setup
	scratch *rig.Scratch
	lot     rig.Lot
	payers  payers
	file    []byte
}

// Passes imports a file into a real cloud with two real gates, of which one is off until the other has it all.
func Passes(ctx context.Context, setup Setup) (PassesResult, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (PassesResult, error) {
		b := &passesBench{setup: setup, scratch: scratch, file: passFile()}
		r := PassesResult{Passes: passCount}
		online, off, err := b.prepare(ctx)
		if err != nil {
			return r, err
		}
		if r.Quiet, err = b.payers.during(ctx, online.Gate, func() error { rig.Pause(ctx, quietFor); return nil }); err != nil {
			return r, err
		}
		if r.Import, err = b.payers.during(ctx, online.Gate, func() (err error) {
			began := time.Now()
			if r.ImportS, err = b.upload(ctx, passCount); err == nil {
				r.ToGateS, err = awaitPasses(ctx, online.Gate, began)
			}
			return err
		}); err != nil {
			return r, err
		}
		if err := b.catchUp(ctx, off, &r); err != nil {
			return r, err
		}
		if r.RepeatS, err = b.upload(ctx, 0); err != nil {
			return r, err
		}
		bare, err := openBare(scratch)
		if err == nil {
			r.BareS, err = bare.timeFilling(passCount)
		}
		return r, err
	})
}

func passFile() []byte {
	file := bytes.NewBufferString("plate,holder,valid_from,valid_until\n")
	from, until := time.Now().Format(time.DateOnly), time.Now().AddDate(1, 0, 0).Format(time.DateOnly)
	for n := range passCount {
		fmt.Fprintf(file, "%s,Holder of pass %d,%s,%s\n", scattered("M", n), n, from, until)
	}
	return file.Bytes()
}

// prepare returns a gate that runs and the booth of one that does not. Both know of the cars that will pay.
func (b *passesBench) prepare(ctx context.Context) (gate *rig.GateProcess, off *rig.Booth, err error) {
	cloud, err := b.setup.startCloud(ctx, b.scratch, "")
	if err != nil {
		return nil, nil, err
	}
	if err := cloud.SetUp(ctx, b.lot, "north", "south"); err != nil {
		return nil, nil, err
	}
	if b.payers, err = parkPayers(ctx, cloud, b.lot, passCars); err != nil {
		return nil, nil, err
	}
	if gate, off, err = b.startGate(ctx, cloud, "south"); err != nil {
		return nil, nil, err
	}
	if err := gate.Stop(); err != nil {
		return nil, nil, err
	}
	gate, _, err = b.startGate(ctx, cloud, "north")
	return gate, off, err
}

func (b *passesBench) startGate(ctx context.Context, cloud *rig.CloudProcess, id string) (*rig.GateProcess, *rig.Booth, error) {
	booth, err := rig.NewBooth(b.scratch.Path(id), rig.Wiring{Gate: id, Lot: &b.lot, Uplink: rig.Uplink(cloud.Broker)})
	if err != nil {
		return nil, nil, err
	}
	b.scratch.OnClose(booth.Close)
	gate, err := b.switchOn(ctx, booth)
	return gate, booth, err
}

// switchOn returns once the gate is online, and knows of every car.
func (b *passesBench) switchOn(ctx context.Context, booth *rig.Booth) (*rig.GateProcess, error) {
	gate, err := rig.StartGate(ctx, b.setup.Agent, booth.GateFile)
	if err != nil {
		return nil, err
	}
	b.scratch.OnClose(gate.Stop)
	return gate, rig.Await(ctx, patience, func() error {
		status, err := gate.Status(ctx)
		if err == nil && (!status.Online || status.Inside < passCars) {
			err = fmt.Errorf("gate %s is not ready: %+v", status.Gate, status)
		}
		return err
	})
}

func (b *passesBench) catchUp(ctx context.Context, booth *rig.Booth, r *PassesResult) error {
	began := time.Now()
	gate, err := b.switchOn(ctx, booth)
	if err != nil {
		return err
	}
	r.CatchUp, err = b.payers.during(ctx, gate.Gate, func() (err error) {
		r.CatchUpS, err = awaitPasses(ctx, gate.Gate, began)
		return err
	})
	return err
}

// upload fails unless the file adds just so many passes, and changes no other.
func (b *passesBench) upload(ctx context.Context, added int) (seconds float64, err error) {
	began := time.Now()
	merged, err := b.payers.cloud.Import(ctx, b.lot.Name(), "passes", b.file)
	if err == nil && merged != (rig.Merged{Added: added, Unchanged: passCount - added}) {
		err = fmt.Errorf("the import should have added %d passes: %+v", added, merged)
	}
	return round(time.Since(began).Seconds()), err
}

// awaitPasses times a gate's having every pass. It returns later, once the gate has told the cloud of them all, which is also work.
func awaitPasses(ctx context.Context, gate rig.Gate, began time.Time) (seconds float64, err error) {
	err = rig.Await(ctx, patience, func() error {
		status, err := gate.Status(ctx)
		if err == nil && status.Passes != passCount {
			err = fmt.Errorf("gate %s has %d of %d passes", status.Gate, status.Passes, passCount)
		}
		return err
	})
	if seconds = round(time.Since(began).Seconds()); err == nil {
		err = rig.Await(ctx, patience, func() error { return gate.Synced(ctx) })
	}
	return seconds, err
}
