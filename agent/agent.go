// Package agent runs one gate: its lanes, its store, its uplink, its booth page and its pay stations' API.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"time"

	"github.com/boomgate/boomgate/agent/internal/booth"
	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/health"
	"github.com/boomgate/boomgate/agent/internal/history"
	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lotfile"
	"github.com/boomgate/boomgate/agent/internal/neighbours"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/agent/internal/remote"
	"github.com/boomgate/boomgate/agent/internal/running"
	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/agent/internal/station"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/agent/internal/uplink"
	"github.com/boomgate/boomgate/agent/internal/warden"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/alarmlog"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/version"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
)

// Options says which gate to run. Only Gate is required.
type Options struct {
	// Gate comes from [config.ParseGate].
	Gate *config.Gate
	// Cameras, by lane id, and Boards, by name, take the place of the drivers
	// that the gate file names. One whose driver is "external" must be given.
	Cameras map[string]drivers.Camera
	Boards  map[string]drivers.Board
	// Signs does the same by lane id. A lane without a sign has no entry.
	Signs map[string]drivers.Sign
	// Link takes the place of the MQTT connection, where the gate file has a [cloud] table.
	Link link.Link
	// LAN takes the place of TCP between gates, where the gate file has a [lan] table. TLS runs over it.
	LAN link.Network
	// Listener takes the place of the booth page's listen address. Run closes it once it has served on it.
	Listener net.Listener
	// Clock takes the place of the computer's wall clock, and of the kernel's word on whether it is synchronised.
	// Timeouts do not use it. Each start then counts as a new boot of the computer.
	Clock func() (now time.Time, synchronised bool)
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Ready is called with the booth page's address once the lanes are running.
	Ready func(net.Addr)
}

// Run runs the gate until ctx ends. It needs neither its network nor its
// devices to start: what is missing raises an alarm and is tried again.
//
// A damaged store is rebuilt as the gate starts. If one becomes unusable meanwhile,
// Run returns an error, and should be called again.
func Run(ctx context.Context, options Options) (err error) {
	g := &gate{Options: options}
	g.Logger = cmp.Or(g.Logger, slog.Default())
	if err := g.chooseDrivers(); err != nil {
		return err
	}
	stored, err := g.openStore()
	if err != nil {
		return err
	}
	g.assemble(stored)

	// The journal outlives the lanes, so that their last facts are written.
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	written := make(chan error, 1)
	go func() { written <- g.journal.Run(writing) }()
	defer func() {
		stopWriting()
		err = errors.Join(err, <-written, stored.Close())
	}()

	if err := g.lotFile.Load(g.Gate.LotFile); err != nil {
		return err
	}
	return g.serveWhileStoreLasts(ctx)
}

// gate is the parts of a running agent.
type gate struct {
	Options
	// landed rings when facts or settings change, and shown when anything on the booth page does.
	landed, shown wake.Bells
	alarms        *alarm.Set
	clock         *clock.Clock
	disk          *health.Disk
	journal       *journal.Journal
	lotFile       *lotfile.Keeper
	uplink        *uplink.Uplink
	identity      *identity.Keeper
	// neighbours is nil for a gate with no [lan] table.
	neighbours *neighbours.Neighbours
}

func (g *gate) assemble(stored *store.Store) {
	changed := func() {
		g.landed.Ring()
		g.shown.Ring()
	}
	logAlarm := alarmlog.To(g.Logger)
	g.alarms = alarm.NewSet(func(a alarm.Alarm, raised bool) {
		logAlarm(a, raised)
		g.shown.Ring()
	})
	g.clock = clock.New(clock.Source(g.Clock), stored.Tally().Trusted)
	g.journal = journal.New(journal.Options{Store: stored, Commit: stored.Commit, Alarms: g.alarms, Changed: changed})
	g.lotFile = &lotfile.Keeper{Gate: g.Gate.ID, Journal: g.journal, Clock: g.clock, Alarms: g.alarms, Log: g.Logger, Changed: changed}
	up := uplink.Options{Gate: g.Gate.ID, Journal: g.journal, LotFile: g.lotFile, Alarms: g.alarms, Log: g.Logger, Landed: &g.landed, Shown: &g.shown}
	g.disk = &health.Disk{Dir: g.Gate.DataDir, LowMB: g.Gate.LowDiskMB, Alarms: g.alarms}
	disk.Answers(disk.Patience, g.disk.Measure)
	up.Space = g.disk.Space
	g.identity = identity.NewKeeper(g.Gate, g.alarms, g.Logger)
	up.Codes = paycodes.Open(g.Gate.DataDir, g.Gate.ID, g.identity.Fingerprint, g.Logger)
	if cloud := g.Gate.Cloud; cloud != nil {
		up.Link, up.Sync = cmp.Or(g.Link, mqttlink.NewWith(g.identity.Access)), cloud.Sync
	}
	if up.Sync {
		up.Heard = wake.NewBell()
	}
	g.uplink = uplink.New(up)
	g.meetNeighbours()
}

func (g *gate) serve(ctx context.Context) error {
	listener, err := g.listenForBooth()
	if err != nil {
		return err
	}
	counts := control.NewMetrics()
	metrics := serveMetrics(g.uplink.Status, counts)
	pictures := evidence.New(filepath.Join(g.Gate.DataDir, "pictures"), int64(g.Gate.PicturesMB)*1e6, func(err error) {
		g.alarms.Set(err != nil, alarm.Alarm{Code: alarm.Pictures, Severity: alarm.Warning, Text: fmt.Sprintf("Pictures of cars are not being kept (%v).", err)})
	})
	lanes := control.New(control.Options{
		Gate: g.Gate, Cameras: g.Cameras, Boards: g.Boards, Signs: g.Signs, Pictures: pictures,
		CodeReaders: codeReaders(g.Gate), Codes: g.uplink.Codes,
		Journal: g.journal, Clock: g.clock, Policy: g.lotFile.Policy, Cloud: g.uplink,
		Alarms: g.alarms, Metrics: counts, Log: g.Logger, Landed: &g.landed, Shown: &g.shown,
	})
	monitor := health.Monitor{Stalest: lanes.Stalest, Alarms: g.alarms}
	shifts := &shift.Desk{Gate: g.Gate.ID, Journal: g.journal, Clock: g.clock, Policy: g.lotFile.Policy}
	page := booth.Booth{Control: lanes, Shifts: shifts, Uplink: g.uplink, Health: monitor, Metrics: metrics, InstallerToken: g.installerToken()}

	var parts sync.WaitGroup
	defer parts.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	times := g.timekeeper()
	times.Begin()
	parts.Go(func() { times.Run(ctx) })
	parts.Go(func() { lanes.Run(ctx) })
	parts.Go(func() { pictures.Run(ctx) })
	parts.Go(func() { lanes.Codes.Run(ctx) })
	// Whoever hears from the gate can count on its devices being open or reported missing.
	lanes.Started(ctx)
	gaps := &shift.Watch{Desk: shifts, Dir: g.Gate.DataDir, Boot: g.boot, Log: g.Logger}
	gaps.Begin(ctx)
	parts.Go(func() { gaps.Run(ctx) })
	parts.Go(func() { g.uplink.Run(ctx) })
	parts.Go(func() { g.identity.Run(ctx) })
	if g.neighbours != nil {
		parts.Go(func() { g.neighbours.Run(ctx) })
	}
	parts.Go(func() { remote.New(lanes, g.uplink.Send).Run(ctx, g.uplink.Requests()) })
	parts.Go(func() { station.API{Control: lanes}.Run(ctx) })
	parts.Go(func() { monitor.Run(ctx) })
	privacy := warden.Warden{Gate: g.Gate.ID, Journal: g.journal, Pictures: pictures, Policy: g.lotFile.Policy, Clock: g.clock.Now, Alarms: g.alarms, Landed: &g.landed}
	parts.Go(func() { privacy.Run(ctx) })
	past := history.Keeper{Journal: g.journal, Policy: g.lotFile.Policy, Space: g.disk.Space, Log: g.Logger, Heard: g.uplink.Heard}
	parts.Go(func() { past.Run(ctx) })
	parts.Go(func() { g.disk.Run(ctx) })
	g.Logger.Info("gate running", "gate", g.Gate.ID, "version", version.String(), "booth", running.URL(g.Gate, listener.Addr().String()))
	if g.Ready != nil {
		g.Ready(listener.Addr())
	}
	return web.Serve(ctx, listener, page.Handler())
}
