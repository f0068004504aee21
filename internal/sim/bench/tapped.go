package bench

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/mqttlink"
	"github.com/boomgate/boomgate/sync/wire"
)

const tappedGateFile = `gate = %q
listen = %q
%s
[io.board]
driver = "external"

[[lane]]
id = "in"
direction = "entry"
camera = { driver = "external" }
open = { io = "board", line = 0 }
`

// tappedGate is a production agent in this process, alone in a lot of its own name, with a tap on its link.
type tappedGate struct {
	rig.Gate
	id     string
	camera scriptedCamera
	orders []rig.Order
}

func startTapped(ctx context.Context, scratch *rig.Scratch, cloud rig.Cloud, id, broker string, stored func(stay uuid.UUID)) (*tappedGate, error) {
	if err := cloud.SetUp(ctx, rig.Lot{ID: id}, id); err != nil {
		return nil, err
	}
	settings, err := config.ParseGate(scratch.Path(id+"/gate.toml"), fmt.Appendf(nil, tappedGateFile, id, rig.AnyPort, rig.Uplink(broker)))
	if err != nil {
		return nil, err
	}
	g := &tappedGate{id: id, camera: make(scriptedCamera)}
	address, stop, err := rig.Embed(func(ctx context.Context, ready func(net.Addr)) error {
		return agent.Run(ctx, agent.Options{
			Gate: settings, Ready: ready, Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
			Cameras: map[string]drivers.Camera{"in": g.camera}, Boards: map[string]drivers.Board{"board": idleBoard{}},
			Link: &tap{Link: mqttlink.New(settings.Cloud.Broker), stored: stored},
		})
	})
	if err != nil {
		return nil, err
	}
	scratch.OnClose(stop)
	g.URL = "http://" + address.String()
	return g, nil
}

// fill drives cars in, and orders for each.
func (g *tappedGate) fill(ctx context.Context, cloud rig.Cloud, cars int) error {
	reached := func(inside int) error {
		return rig.Await(ctx, patience, func() error {
			status, err := g.Status(ctx)
			if err == nil && (status.ConfigVersion == 0 || status.Inside < inside || status.Unsent > 0) {
				err = fmt.Errorf("gate %s is not ready: %+v", g.id, status)
			}
			return err
		})
	}
	if err := reached(0); err != nil {
		return err
	}
	for n := range cars {
		g.camera <- string(scattered("T", n))
	}
	if err := reached(cars); err != nil {
		return err
	}
	stays, err := cloud.Stays(ctx, g.id, "")
	g.orders = make([]rig.Order, cars)
	for n := 0; err == nil && n < min(cars, len(stays)); n++ {
		g.orders[n], err = cloud.Order(ctx, stays[n].ID)
	}
	return err
}

// paidOnce counts the stays in the gate's store that hold exactly one payment.
func (g *tappedGate) paidOnce(ctx context.Context) (n int, err error) {
	stays, err := g.Stays(ctx, "")
	for _, s := range stays {
		if s.Paid == g.orders[0].Amount {
			n++
		}
	}
	return n, err
}

// tap reports each paid flag when the gate answers that it is committed.
type tap struct {
	link.Link
	stored func(stay uuid.UUID)
	// serials maps a serial to its stay.
	serials sync.Map
}

func (t *tap) Run(ctx context.Context, session link.Session) {
	receive := session.Receive
	session.Receive = func(m link.Message) {
		if decoded, _ := wire.Decode(m.Payload); decoded.Urgent != nil {
			paid, _ := fact.Decode(decoded.Urgent.Records[0])
			t.serials.Store(decoded.Urgent.Serial, paid.Stay)
		}
		receive(m)
	}
	t.Link.Run(ctx, session)
}

func (t *tap) Send(m link.Message) {
	if decoded, _ := wire.Decode(m.Payload); decoded.Stored != nil {
		if stay, sent := t.serials.Load(decoded.Stored.Serial); sent {
			t.stored(stay.(uuid.UUID))
		}
	}
	t.Link.Send(m)
}

// scriptedCamera reads the plates that are sent to it.
type scriptedCamera chan string

func (c scriptedCamera) Run(ctx context.Context, events drivers.CameraEvents) {
	events.Health(nil)
	for {
		select {
		case text := <-c:
			events.Read(drivers.Read{Text: text, Confidence: 1})
		case <-ctx.Done():
			return
		}
	}
}

// idleBoard has no arm behind it, since no pulse is timed here.
type idleBoard struct{}

func (idleBoard) Run(ctx context.Context, _ drivers.Wiring, events drivers.BoardEvents) {
	events.Health(nil)
	<-ctx.Done()
}

func (idleBoard) Pulse(context.Context, config.Output) error { return nil }
