// Package demo runs the production cloud and gate with simulated cars, cameras and relays.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	lotID, gateID, shopID = "central", "north", "cafe"
	accountName           = "demo"
	// settleWithin is ample time for a gate to reconnect and catch up.
	settleWithin  = 30 * time.Second
	parkedAtStart = 3
)

// lotKeys takes the pay page's address.
const lotKeys = `name = "Central Car Park"
capacity = 50
release_after = "5s"
staff_wait = "8s"
pay_url = %q
receipt = ["Central Car Park (a demo)", "No money was taken"]
tax = { name = "VAT", percent = 6, included = true }
validation = [{ id = "` + shopID + `", name = "Corner Café", amount = "2.00", quota = 20, per = "day" }]
` + eventKeys

// busyPhones lifts the pay page's limits, since every simulated driver has the same address.
const busyPhones = "[pay_page]\nrequests_per_minute = 100_000\nsearches_per_minute = 100_000\n"

const banner = `Demo page   http://%s
Booth page  %s
Exit sign   %[2]s/display/out
Pay page    %s/pay/%s
Its poster  %[3]s/pay/%s/poster
Shop page   %s
Event map   %[9]s
Console     %[3]s/console/  (name %[7]s, password %[8]s)
Cloud API   %[3]s/openapi.json
Admin token %[6]s
`

// Options says how to run the demo.
type Options struct {
	// For, unless it is 0, drives traffic for that long, with one outage, and then stops.
	For time.Duration
	// Banner is where the addresses are printed.
	Banner io.Writer
	Log    *slog.Logger
}

type demo struct {
	cloud rig.Cloud
	// shop is the link to the shop's page.
	shop string
	// password is that of the console's account.
	password string
	event    rig.Sale
	gate     rig.Gate
	cable    *rig.Cable
	booth    *rig.Booth
	park     *park
	pilot    pilot
	replay   replay
	// changed rings when the demo's page would look different.
	changed wake.Bells
}

// Run runs until ctx ends or the time is up, and then compares the gate's store with the cloud's.
func Run(ctx context.Context, options Options) (summary Summary, err error) {
	scratch, err := rig.NewScratch("")
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	d := &demo{password: strings.ToLower(rand.Text()[:12])}
	d.replay = replay{changed: &d.changed, log: options.Log, asked: wake.NewBell()}
	if err := d.start(ctx, scratch, options.Log); err != nil {
		return summary, err
	}
	listener, err := web.Listen(rig.AnyPort)
	if err != nil {
		return summary, err
	}
	fmt.Fprintf(options.Banner, banner, listener.Addr(), d.gate.URL, d.cloud.URL, lotID, d.shop, scratch.Path("cloud/admin.token"), accountName, d.password, d.event.MapPage())

	running, stop := context.WithCancel(ctx)
	var parts sync.WaitGroup
	parts.Go(func() { d.fly(running) })
	parts.Go(func() { d.replay.serve(running) })
	if options.For > 0 {
		d.pilot.on.Store(true)
		parts.Go(func() { d.outage(running, options.For) })
		time.AfterFunc(options.For, stop)
	} else {
		fmt.Fprintln(options.Banner, "Press Ctrl+C to stop.")
		err = d.park.enterBooked("")
		for range parkedAtStart - 1 {
			err = errors.Join(err, d.park.enter("", ""))
		}
	}
	err = errors.Join(err, web.Serve(running, listener, d.handler()))
	stop()
	parts.Wait()
	if err != nil {
		return summary, err
	}
	d.cable.SetCut(false)
	return d.compare(context.WithoutCancel(ctx))
}

func (d *demo) start(ctx context.Context, scratch *rig.Scratch, log *slog.Logger) error {
	cloudFile, err := rig.WriteCloudFile(scratch.Path("cloud"), rig.EmbeddedBroker(rig.AnyPort)+rig.TestCheckout+busyPhones)
	if err != nil {
		return err
	}
	var broker string
	var stop rig.Stop
	if d.cloud, broker, stop, err = rig.EmbedCloud(cloudFile, log.With("program", "cloud")); err != nil {
		return err
	}
	scratch.OnClose(stop)
	lot := rig.Lot{ID: lotID, Keys: fmt.Sprintf(lotKeys, d.cloud.URL)}
	if err := d.cloud.SetUp(ctx, lot, gateID); err != nil {
		return err
	}
	if err := d.cloud.PutAccount(ctx, accountName, d.password, "admin"); err != nil {
		return err
	}
	if d.shop, err = d.cloud.ShopLink(ctx, lotID, shopID); err != nil {
		return err
	}
	if d.cable, err = rig.NewCable(broker); err != nil {
		return err
	}
	scratch.OnClose(d.cable.Close)
	if d.booth, err = rig.NewBooth(scratch.Path("gate"), rig.Wiring{Gate: gateID, Lot: &lot, Loops: true, Uplink: rig.Uplink(d.cable.URL())}); err != nil {
		return err
	}
	scratch.OnClose(d.booth.Close)
	d.park = newPark(d.booth, d.cloud, &d.changed)
	if d.gate, stop, err = rig.EmbedGate(d.booth.GateFile, log.With("program", "gate")); err != nil {
		return err
	}
	scratch.OnClose(stop)
	// Cars finish what they are doing while the stores are compared.
	driving, halt := context.WithCancel(context.Background())
	var lanes sync.WaitGroup
	lanes.Go(func() { d.park.entry.run(driving) })
	lanes.Go(func() { d.park.exit.run(driving) })
	scratch.OnClose(func() error { halt(); lanes.Wait(); return nil })
	if err := d.sellEvent(ctx); err != nil {
		return err
	}
	return rig.Await(ctx, settleWithin, func() error { return d.gate.Synced(ctx) })
}

func (d *demo) setCut(cut bool) {
	d.cable.SetCut(cut)
	d.changed.Ring()
}
