package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/lotauthority"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// dial is a computer's clock that a test sets.
type dial struct {
	read atomic.Pointer[func() (time.Time, bool)]
}

func dialAt(off time.Duration, synchronised bool) *dial {
	d := &dial{}
	d.set(off, synchronised)
	return d
}

func (d *dial) set(off time.Duration, synchronised bool) {
	d.read.Store(new(func() (time.Time, bool) { return time.Now().Add(off), synchronised }))
}

func (d *dial) fit(o *agent.Options) {
	o.Clock = func() (time.Time, bool) { return (*d.read.Load())() }
}

func backTo1970() time.Duration { return time.Until(time.Unix(1, 0)) }

// timedCloud is a link on which the test speaks for a cloud whose clock is right.
type timedCloud struct {
	session chan link.Session
	ping    chan uint64
}

func newTimedCloud() timedCloud { return timedCloud{make(chan link.Session, 1), make(chan uint64, 1)} }

func (c timedCloud) Run(ctx context.Context, session link.Session) {
	session.Up()
	c.session <- session
	<-ctx.Done()
}

func (c timedCloud) Send(sent link.Message) {
	if m, _ := wire.Decode(sent.Payload); m.Have != nil && m.Have.Ask {
		select {
		case c.ping <- m.Have.Ping:
		default:
		}
	}
}

func (c timedCloud) fit(dir string) func(*agent.Options) {
	return func(o *agent.Options) {
		o.Gate, o.Link = parseGate(dir, gatetest.GateFile+rig.Uplink("tcp://127.0.0.1:1")), c
	}
}

func (c timedCloud) greet(with ...fact.Fact) {
	session, urgent := <-c.session, wire.Urgent{}
	for _, f := range with {
		urgent.Records = append(urgent.Records, f.Record())
	}
	answer := wire.Have{Pong: <-c.ping}
	answer.Clock = &wire.Clock{Time: time.Now(), Rank: wire.ClockOfCloud}
	for _, m := range []wire.Message{{Have: &answer}, {Urgent: &urgent}} {
		session.Receive(link.Message{Topic: wire.Down.Topic("north"), Payload: gatetest.Must(m.Encode())})
	}
}

func (g *gate) driveIn(plate string) {
	g.t.Helper()
	g.in.Read(drivers.Read{Text: plate, Confidence: 1})
	g.expectPulse(0)
}

func (g *gate) driveOut(plate string) {
	g.t.Helper()
	g.out.Read(drivers.Read{Text: plate, Confidence: 1})
	g.expectPulse(1)
}

// payFirstHour fails unless that is just what the plate's open stay owes.
func (g *gate) payFirstHour(plate string) {
	g.t.Helper()
	var list stay.List
	gatetest.Check(g.t, json.Unmarshal(g.ask("GET /api/v1/stays?plate="+plate, "", 200, `"due":500,`), &list))
	g.ask("POST /api/v1/stays/"+list.Stays[0].ID.String()+"/cash", `{"amount":500}`, 200, `"paid":500`)
}

func (g *gate) awaitClockAlarm(subject, part string) {
	g.t.Helper()
	var status wire.GateStatus
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		gatetest.Check(g.t, json.Unmarshal(g.ask("GET /api/v1/status", "", 200, ""), &status))
		if slices.ContainsFunc(status.Alarms, func(a wire.Alarm) bool {
			return a.Code == "clock" && a.Subject == subject && strings.Contains(a.Text, part)
		}) {
			return
		}
	}
	g.t.Fatalf("no clock alarm %s says %q: %+v", subject, part, status.Alarms)
}

func TestACarThatEntersIn1970PaysForItsTrueStay(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]bool{"synchronised while running": false, "right after a restart": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, clock := t.TempDir(), dialAt(backTo1970(), false)
			g := start(t, dir, clock.fit)
			g.awaitClockAlarm("wrong", "has not been set")
			g.driveIn("AB123")
			if restart {
				g.stop()
			}
			if clock.set(0, true); restart {
				g = start(t, dir, clock.fit)
			}
			g.payFirstHour("AB123")
			g.driveOut("AB123")
			g.awaitClockAlarm("jump", "forward")
		})
	}
}

func TestAJumpForwardChargesNobodyAndHoldsNoPaidCar(t *testing.T) {
	t.Parallel()
	clock := dialAt(0, true)
	g := start(t, t.TempDir(), clock.fit)
	g.driveIn("PAID111")
	g.driveIn("OWES999")
	g.payFirstHour("PAID111")
	clock.set(5*time.Hour, true)
	g.driveOut("PAID111")
	g.payFirstHour("OWES999")
	g.awaitClockAlarm("jump", "forward by about 300 min")
	g.ask("GET /", "", 200, "Time in doubt is not charged")
}

func TestAJumpBackHidesNoStayBehindAnEarlierOne(t *testing.T) {
	t.Parallel()
	dir, clock := t.TempDir(), dialAt(3*time.Hour, true)
	g := start(t, dir, clock.fit)
	g.driveIn("AB123")
	g.payFirstHour("AB123")
	g.driveOut("AB123")
	g.stop()

	clock.set(0, true)
	g = start(t, dir, clock.fit)
	g.awaitClockAlarm("jump", "back by about 180 min")
	g.driveIn("AB123")
	g.payFirstHour("AB123")
	g.driveOut("AB123")
	g.ask("GET /api/v1/status", "", 200, `"inside":0`)
}

func TestAGateAnHourAheadOfTheCloudLetsAPaidCarOut(t *testing.T) {
	t.Parallel()
	dir, cloud, car := t.TempDir(), newTimedCloud(), gatetest.NewVisit("AB123")
	g := start(t, dir, dialAt(time.Hour, true).fit, cloud.fit(dir))
	cloud.greet(car.Entered(time.Now().Add(-50*time.Minute)), car.Paid(time.Now(), 500))
	g.driveOut("AB123")
	g.ask("GET /api/v1/stays?plate=AB123", "", 200, `"due":0,"paid":500`)
	g.awaitClockAlarm("wrong", "about 60 min ahead, so the gate goes by the cloud's time")
}

func TestAGateAnHourBehindTheCloudOverchargesNobody(t *testing.T) {
	t.Parallel()
	dir, cloud := t.TempDir(), newTimedCloud()
	g := start(t, dir, dialAt(-time.Hour, true).fit, cloud.fit(dir))
	g.driveIn("AB123")
	cloud.greet()
	g.awaitClockAlarm("wrong", "about 60 min behind")
	g.payFirstHour("AB123")
}

func TestAGateAnHourBehindItsNeighbourOverchargesNobody(t *testing.T) {
	t.Parallel()
	authority, address := gatetest.Must(lotauthority.Create(t.TempDir(), "central")), gatetest.Must(rig.FixedAddress())
	gatetest.Check(t, authority.Add("north", "south"))
	booth := func(name, lan string, clock *dial) *gate {
		dir := t.TempDir()
		file := fmt.Sprintf("%s\n[lan]\n%s\nidentity_file = %q\n", strings.Replace(gatetest.GateFile, "north", name, 1), lan, authority.IdentityFile(name))
		return start(t, dir, clock.fit, func(o *agent.Options) { o.Gate = parseGate(dir, file) })
	}
	north := booth("north", fmt.Sprintf("listen = %q", address), dialAt(-time.Hour, true))
	north.driveIn("AB123")
	south := booth("south", fmt.Sprintf("neighbours = [%q]", address), dialAt(0, true))
	north.awaitClockAlarm("wrong", `about 60 min behind, so the gate goes by the time of gate "south"`)
	north.payFirstHour("AB123")
	south.driveOut("AB123")
	south.ask("GET /api/v1/stays?plate=AB123", "", 200, `"due":0,"paid":500`)
}
