package bench

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	monthFacts = 100_000
	month      = 30 * 24 * time.Hour
	// paidInside are cars that have paid, and leave while the gate catches up.
	paidInside = 300
	// carGap is between one car's pulse and the next car's read.
	carGap = 20 * time.Millisecond
)

// CatchUpResult is a month's backlog, beside a tenth of it.
type CatchUpResult struct {
	CatchUpRun
	Tenth CatchUpRun `json:"tenth"`
	Ratio float64    `json:"times_tenth"`
}

// CatchUpRun times a gate's backlog from the link's return until the cloud has committed its last fact.
type CatchUpRun struct {
	Facts   int     `json:"facts"`
	Seconds float64 `json:"seconds"`
	// Lost counts the facts that are not in the ledger by then.
	Lost int `json:"lost"`
	// CloudCPU and GateCPU are the processor seconds that each used meanwhile.
	CloudCPU float64 `json:"cloud_cpu_s"`
	GateCPU  float64 `json:"gate_cpu_s"`
	// Flags are fresh payments, and the rest times a plate's last byte to the relay command.
	Flags   FlagTimes `json:"flags"`
	LaneP50 float64   `json:"lane_p50_ms"`
	LaneP99 float64   `json:"lane_p99_ms"`
	Reads   int       `json:"reads"`
}

func (r CatchUpRun) String() string {
	return fmt.Sprintf(`%d facts in %.2f s, %d lost; processor time %.1f s at the cloud and %.1f s at the gate
  notice to paid flag  %v
  plate to command     p50 %.1f ms  p99 %.1f ms  of %d`, r.Facts, r.Seconds, r.Lost, r.CloudCPU, r.GateCPU, r.Flags, r.LaneP50, r.LaneP99, r.Reads)
}

func (r CatchUpResult) String() string {
	return fmt.Sprintf("%v\n%v\nten times the backlog took %.1f times as long", r.CatchUpRun, r.Tenth, r.Ratio)
}

// CatchUp gives a real gate its link back after a month, and a fresh one after a tenth of the traffic.
func CatchUp(ctx context.Context, setup Setup) (r CatchUpResult, err error) {
	if r.Tenth, err = catchUp(ctx, setup, monthFacts/10); err != nil {
		return r, err
	}
	r.CatchUpRun, err = catchUp(ctx, setup, monthFacts)
	r.Ratio = round(r.Seconds / r.Tenth.Seconds)
	return r, err
}

type catchUpBench struct {
	lane    laneBench
	lot     rig.Lot
	cloud   *rig.CloudProcess
	cable   *rig.Cable
	payers  payers
	backlog *rig.History
	// ledger is read directly, since a search for a plate that has yet to come would load the cloud.
	ledger *sql.DB
}

func catchUp(ctx context.Context, setup Setup, facts int) (CatchUpRun, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (r CatchUpRun, err error) {
		b := &catchUpBench{lane: laneBench{pulses: make(chan time.Time, 1)}}
		if err = b.makeBacklog(facts); err == nil {
			err = b.prepare(ctx, setup, scratch)
		}
		if err == nil {
			r, err = b.measure(ctx)
		}
		if err == nil {
			r.Facts = b.backlog.Len()
			r.Lost, err = missing(ctx, b.ledger, b.backlog.Records())
		}
		return r, err
	})
}

// makeBacklog has each car pay cash and leave two hours after it came, so that stays straddle batches as real ones do.
func (b *catchUpBench) makeBacklog(facts int) (err error) {
	if b.backlog, err = rig.NewHistory("north", b.lot); err != nil {
		return err
	}
	const parkedFor = 2 * time.Hour
	h, now := b.backlog, time.Now()
	cars := (facts - h.Len() - 2*paidInside - 1) / 3
	gap := (month - parkedFor) / time.Duration(cars)
	parked := int(parkedFor / gap)
	entered := make([]rig.Car, cars)
	for n := range cars + parked {
		at := now.Add(time.Duration(n)*gap - month)
		if n < cars {
			entered[n] = h.Enter(scattered("G", n), at)
		}
		if n >= parked {
			h.PayCash(entered[n-parked], 1000, at, at.Add(15*time.Minute))
			h.Exit(entered[n-parked], 1000, at.Add(time.Second))
		}
	}
	for n := range paidInside {
		h.PayCash(h.Enter(scattered("X", n), now.Add(-time.Minute)), 500, now, now.Add(time.Hour))
	}
	for h.Len() < facts {
		h.Enter(scattered("L", h.Len()), now)
	}
	return nil
}

// prepare leaves the gate running with its backlog, and its cable cut.
func (b *catchUpBench) prepare(ctx context.Context, setup Setup, scratch *rig.Scratch) (err error) {
	if b.cloud, err = setup.startCloud(ctx, scratch, ""); err != nil {
		return err
	}
	if err := b.cloud.SetUp(ctx, b.lot, "north"); err != nil {
		return err
	}
	if b.payers, err = parkPayers(ctx, b.cloud, b.lot, passCars); err != nil {
		return err
	}
	if b.ledger, err = sql.Open("sqlite", "file:"+scratch.Path("cloud/cloud-data/ledger.db")+"?mode=ro"); err != nil {
		return err
	}
	scratch.OnClose(b.ledger.Close)
	if b.cable, err = rig.NewCable(b.cloud.Broker); err != nil {
		return err
	}
	scratch.OnClose(b.cable.Close)
	booth, err := rig.NewBooth(scratch.Path("gate"), rig.Wiring{Gate: "north", Lot: &b.lot, Uplink: rig.Uplink(b.cable.URL())})
	if err != nil {
		return err
	}
	scratch.OnClose(booth.Close)
	booth.Board.OnPulse(func(int) { b.lane.pulses <- time.Now() })
	gate, err := (&passesBench{setup: setup, scratch: scratch}).switchOn(ctx, booth)
	if err != nil {
		return err
	}
	b.cable.SetCut(true)
	if err = gate.Stop(); err == nil {
		err = b.backlog.Plant(ctx, booth.GateFile)
	}
	if b.lane.booth = booth; err == nil {
		b.lane.gate, err = rig.StartGate(ctx, setup.Agent, booth.GateFile)
	}
	if err == nil {
		scratch.OnClose(b.lane.gate.Stop)
	}
	return err
}

// reconnect returns the last moment at which the gate was seen to be offline, which leaves out its wait to dial again.
func (b *catchUpBench) reconnect(ctx context.Context) (offline time.Time, err error) {
	offline = time.Now()
	b.cable.SetCut(false)
	err = rig.Await(ctx, patience, func() error {
		asked := time.Now()
		status, err := b.lane.gate.Status(ctx)
		if err == nil && !status.Online {
			offline, err = asked, errors.New("the gate is offline")
		}
		return err
	})
	return offline, err
}

func (b *catchUpBench) measure(ctx context.Context) (r CatchUpRun, err error) {
	last, err := fact.Decode(b.backlog.Records()[b.backlog.Len()-1])
	if err != nil {
		return r, err
	}
	began, err := b.reconnect(ctx)
	cloudBefore, gateBefore, unread := b.cpu()
	if err = errors.Join(err, unread); err != nil {
		return r, err
	}
	behind, caughtUp := context.WithCancel(ctx)
	defer caughtUp()
	var reads samples
	var driving errgroup.Group
	driving.Go(func() (err error) {
		reads, err = b.drive(ctx, behind)
		return err
	})
	r.Flags, err = b.payers.during(ctx, b.lane.gate.Gate, func() error {
		defer caughtUp()
		err := rig.Await(ctx, patience, func() error {
			err := b.ledger.QueryRowContext(ctx, `SELECT n FROM facts WHERE lot = $1 AND id = $2`, last.Lot, last.ID.String()).Scan(new(int64))
			if errors.Is(err, sql.ErrNoRows) {
				err = errors.New("the backlog's last fact has not reached the cloud")
			}
			return err
		})
		r.Seconds = round(time.Since(began).Seconds())
		return err
	})
	cloudAfter, gateAfter, unread := b.cpu()
	err = errors.Join(err, unread, driving.Wait())
	r.CloudCPU, r.GateCPU = round((cloudAfter - cloudBefore).Seconds()), round((gateAfter - gateBefore).Seconds())
	r.LaneP50, r.LaneP99, r.Reads = reads.ms(50), reads.ms(99), len(reads)
	return r, err
}

func (b *catchUpBench) cpu() (cloud, gate time.Duration, err error) {
	cloud, cloudErr := b.cloud.CPU()
	gate, gateErr := b.lane.gate.CPU()
	return cloud, gate, errors.Join(cloudErr, gateErr)
}

// drive times entries and paid exits in turn, for as long as the gate is behind.
func (b *catchUpBench) drive(ctx, behind context.Context) (reads samples, err error) {
	for n := 0; rig.Pause(behind, carGap); n++ {
		camera, car := b.lane.booth.In, scattered("N", n)
		if n%2 == 1 && n/2 < paidInside {
			camera, car = b.lane.booth.Out, scattered("X", n/2)
		}
		read, err := b.lane.timeRead(ctx, camera, car)
		if err != nil {
			return reads, err
		}
		reads = append(reads, read)
	}
	return reads, nil
}

// missing looks for each record's id in a SQLite ledger.
func missing(ctx context.Context, db *sql.DB, records []wire.Record) (count int, err error) {
	rows, err := db.QueryContext(ctx, `SELECT id FROM facts`)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	stored := map[uuid.UUID]bool{}
	for rows.Next() {
		var id uuid.UUID
		if err := rows.Scan(&id); err != nil {
			return 0, err
		}
		stored[id] = true
	}
	for _, record := range records {
		if f, _ := fact.Decode(record); !stored[f.ID] {
			count++
		}
	}
	return count, rows.Err()
}
