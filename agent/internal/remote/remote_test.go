package remote_test

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/remote"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

// gate is two running lanes whose exit holds cars with no entry, and a test that plays their cloud.
type gate struct {
	*gatetest.Core
	t        *testing.T
	lanes    *control.Control
	exit     drivers.CameraEvents
	pulses   atomic.Int32
	onPulse  func(context.Context) error
	down, up chan wire.Message
	running  sync.WaitGroup
}

func (*gate) OfflineFor() (time.Duration, bool) { return 0, false }
func (*gate) Hasten([]fact.Fact)                {}

func run(t *testing.T, test func(*gate)) {
	synctest.Test(t, func(t *testing.T) {
		g := &gate{t: t, Core: gatetest.Start(t, t.TempDir()), up: make(chan wire.Message, 1024), onPulse: func(context.Context) error { return nil }}
		in, out := make(gatetest.Camera, 1), make(gatetest.Camera, 1)
		board := gatetest.Board{Events: make(chan drivers.BoardEvents, 1), OnPulse: func(ctx context.Context, _ int) error {
			g.pulses.Add(1)
			return g.onPulse(ctx)
		}, OnHold: func(int, bool) error { return nil }}
		g.lanes = control.New(control.Options{
			Gate: gatetest.Must(config.ParseGate("gate.toml", []byte(gatetest.GateFile))), Cloud: g, Log: g.Log, Alarms: g.Alarms,
			Cameras: map[string]drivers.Camera{"in": in, "out": out}, Boards: map[string]drivers.Board{"board": board},
			Policy: func() *policy.Policy { return gatetest.Standard }, Pictures: evidence.New(t.TempDir(), 1<<20, func(error) {}),
			Journal: g.Journal, Clock: g.Clock, Landed: &g.Landed, Shown: &g.Shown, Metrics: control.NewMetrics(),
		})
		t.Cleanup(g.running.Wait)
		g.running.Go(func() { g.lanes.Run(t.Context()) })
		g.exit = <-out
		g.restart()
		test(g)
	})
}

// restart begins a run that remembers nothing of the last.
func (g *gate) restart() {
	down := make(chan wire.Message)
	g.down = down
	g.running.Go(func() { remote.New(g.lanes, func(m wire.Message) { g.up <- m }).Run(g.t.Context(), down) })
}

func (g *gate) ask(m wire.Message) wire.Message {
	g.down <- m
	return <-g.up
}

func (g *gate) arrive(plate string, picture []byte) {
	g.exit.Read(drivers.Read{Text: plate, Confidence: 1, Picture: picture})
	synctest.Wait()
}

func (g *gate) prepare() wire.Command {
	id := ids.New()
	nonce := g.ask(wire.Message{Prepare: &wire.Prepare{Command: id, Lane: "out"}}).Ready.Nonce
	return wire.Command{ID: id, Nonce: nonce, WithinMS: 5000, Action: wire.Open, Author: "ann", Reason: "lost ticket"}
}

func (g *gate) expect(c wire.Command, outcome wire.Outcome, pulses int32) {
	g.t.Helper()
	done := g.ask(wire.Message{Command: &c}).Done
	synctest.Wait()
	if done.Outcome != outcome || g.pulses.Load() != pulses {
		g.t.Fatalf("%+v after %d pulses; want %q after %d", done, g.pulses.Load(), outcome, pulses)
	}
}

func (g *gate) exitLane() wire.LiveLane {
	defer func() { g.ask(wire.Message{Watch: &wire.Watch{}}) }()
	return g.ask(wire.Message{Watch: &wire.Watch{ForMS: 1000}}).Live.Lanes[1]
}

func TestACommandIsRecordedAndThenRunsOnce(t *testing.T) {
	run(t, func(g *gate) {
		g.arrive("A1", nil)
		c := g.prepare()
		g.onPulse = func(context.Context) error {
			if !slices.ContainsFunc(gatetest.Must(g.Store.Tail(10)), func(f fact.Fact) bool {
				return f.Personal.By == "ann" && f.Personal.Note == c.Reason && bytes.Contains(f.Record(), []byte(c.ID.String()))
			}) {
				g.t.Error("the arm moved before a fact named the command and its author")
			}
			return nil
		}
		g.expect(c, wire.Opened, 1)
		g.arrive("B2", nil)
		g.expect(c, wire.Opened, 1)

		c.Nonce, c.Turn = g.ask(wire.Message{Prepare: &wire.Prepare{Command: c.ID, Lane: "out"}}).Ready.Nonce, new(g.exitLane().Turn)
		g.expect(c, wire.Opened, 1)
		g.restart()
		g.expect(c, wire.Unknown, 1)
	})
}

func TestACommandThatIsNoLongerMeantMovesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*gate, *wire.Command)
		want      wire.Outcome
	}{
		"late":                     {func(*gate, *wire.Command) { time.Sleep(5 * time.Second) }, wire.Expired},
		"late on a clock set back": {func(g *gate, _ *wire.Command) { g.Skip(-time.Hour); time.Sleep(6 * time.Second) }, wire.Expired},
		"asking for a long life":   {func(_ *gate, c *wire.Command) { c.WithinMS = 1 << 62; time.Sleep(11 * time.Second) }, wire.Expired},
		"the next car":             {func(g *gate, _ *wire.Command) { g.arrive("XYZ789", nil) }, wire.Stale},
		"a restart":                {func(g *gate, _ *wire.Command) { g.restart() }, wire.Unknown},
		"another's nonce":          {func(g *gate, c *wire.Command) { c.Nonce = g.prepare().Nonce }, wire.Unknown},
		"no author":                {func(_ *gate, c *wire.Command) { c.Author = "" }, wire.Refused},
		"no reason":                {func(_ *gate, c *wire.Command) { c.Reason = " " }, wire.Refused},
		"a later version's action": {func(_ *gate, c *wire.Command) { c.Action = "close" }, wire.Refused},
		"a turn of the last run": {func(g *gate, c *wire.Command) {
			seen := g.exitLane().Turn
			g.restart()
			*c = g.prepare()
			c.Turn = &seen
		}, wire.Stale},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(g *gate) {
				g.arrive("A1", nil)
				command := g.prepare()
				c.meanwhile(g, &command)
				g.expect(command, c.want, 0)
			})
		})
	}
}

func TestAWrongWallClockDoesNotExpireACommand(t *testing.T) {
	run(t, func(g *gate) {
		c := g.prepare()
		g.Skip(400 * 24 * time.Hour)
		g.expect(c, wire.Opened, 1)
	})
}

func TestAHungBoardFailsItsCommandAndTheOneBehindExpires(t *testing.T) {
	run(t, func(g *gate) {
		g.onPulse = func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
		first, second := g.prepare(), g.prepare()
		g.down <- wire.Message{Command: &first}
		synctest.Wait()
		second.WithinMS = 1000
		g.expect(second, wire.Expired, 1)
		if done := (<-g.up).Done; done.Outcome != wire.Failed || done.Detail == "" {
			g.t.Fatalf("got %+v, want a failure with its cause", done)
		}
	})
}

func TestLanesAreReportedOnlyWhileWatched(t *testing.T) {
	run(t, func(g *gate) {
		g.ask(wire.Message{Watch: &wire.Watch{ForMS: 15000}})
		g.arrive("A1", nil)
		if car := (<-g.up).Live.Lanes[1].Car; car == nil || car.Plate != "A1" || !car.Waiting {
			g.t.Fatalf("the exit shows %+v", car)
		}
		time.Sleep(15 * time.Second)
		g.arrive("XYZ789", nil)
		time.Sleep(time.Second)
		if len(g.up) > 0 {
			g.t.Fatalf("unasked, the gate sent %+v", <-g.up)
		}
	})
}

func TestAPictureLargerThanAMessageComesInChunks(t *testing.T) {
	run(t, func(g *gate) {
		picture := bytes.Repeat([]byte("0123456"), wire.MaxMessageSize/4)
		g.arrive("A1", picture)
		fetch := wire.Fetch{Picture: wire.Picture{Lane: "out", Car: g.exitLane().Car.Serial}}
		var got []byte
		for len(got) < len(picture) {
			fetch.Offset = int64(len(got))
			m := g.ask(wire.Message{Fetch: &fetch})
			if size := len(gatetest.Must(m.Encode())); size > wire.MaxMessageSize || len(m.Chunk.Data) == 0 {
				g.t.Fatalf("a message of %d bytes has %d of the picture", size, len(m.Chunk.Data))
			}
			got = append(got, m.Chunk.Data...)
		}
		if !bytes.Equal(got, picture) {
			g.t.Fatal("the picture came out changed")
		}
		for _, lacking := range []wire.Fetch{{Picture: fetch.Picture, Offset: -1}, {Picture: wire.Picture{Lane: "in"}}, {Picture: wire.Picture{Stay: ids.New(), Side: "entry"}}} {
			if chunk := g.ask(wire.Message{Fetch: &lacking}).Chunk; chunk.Size != 0 {
				g.t.Errorf("%+v found a picture", lacking)
			}
		}
	})
}

func TestAHeldLaneIsReportedAsHeld(t *testing.T) {
	run(t, func(g *gate) {
		for _, until := range []time.Time{time.Now().Add(time.Hour), {}} {
			gatetest.Check(g.t, g.lanes.Hold(g.t.Context(), "out", lane.Hold{Until: until, By: "Sam", Reason: "concert"}))
			synctest.Wait()
			if shown := g.exitLane().HeldUntil; !shown.Equal(until) {
				g.t.Errorf("held until %v, want %v", shown, until)
			}
		}
	})
}
