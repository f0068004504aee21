package lane_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// tick is how often the lane's goroutine looks.
const tick = 200 * time.Millisecond

var (
	defaultWiring = gatetest.Must(config.ParseGate("gate.toml", []byte(gatetest.GateFile))).Lanes[0]
	repeatWindow  = defaultWiring.RepeatWindow
)

var (
	loopOn  = lane.Arming(lane.Occupied)
	loopOff = lane.Arming(lane.Clear)
	look    = lane.Look{}
)

func read(p plate.Plate) lane.Read { return lane.Read{Plate: p, Text: string(p)} }

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// yard is one lane, with a store in memory and a clock that the test moves.
type yard struct {
	t failer
	lane.State
	world   *lane.World
	facts   map[uuid.UUID][]fact.Fact
	passes  map[plate.Plate]*pass.Pass
	blocked map[plate.Plate]bool
	bays    pass.Bays
	// pulses go as arm says, and commits that a pulse depends on fail while diskFull is set.
	arm          lane.Arm
	diskFull     bool
	countsPulses bool
	// opposite shares the arm, the clock and the store.
	opposite *yard
}

func newYard(t failer, direction config.Direction) *yard {
	y := &yard{t: t, facts: map[uuid.UUID][]fact.Fact{}, passes: map[plate.Plate]*pass.Pass{}, blocked: map[plate.Plate]bool{}, arm: lane.Lifted}
	y.world = &lane.World{Now: time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC), Policy: gatetest.Standard, Latest: y.latest, StayByID: y.listed, Nearest: y.nearest, NewID: ids.New}
	y.world.Cover, y.world.Blocked = y.cover, func(p plate.Plate) (string, bool) { return "debts", y.blocked[p] }
	y.world.Bays = y.baysOf
	y.world.LastExit = func(p plate.Plate) time.Time { return stay.LastExit(y.stays(p)) }
	y.Direction = direction
	y.restart()
	return y
}

func (y *yard) restart() {
	wiring := defaultWiring
	wiring.ID, wiring.Direction, wiring.CountsPulses = "one", y.Direction, y.countsPulses
	y.State = lane.New("north", wiring)
	y.world.Uptime = 0
}

func (y *yard) useLotKeys(keys string) {
	y.world.Policy = gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", keys))))
}

func (y *yard) pass(d time.Duration) {
	y.world.Now, y.world.Uptime = y.world.Now.Add(d), y.world.Uptime+d
	if y.world.Offline {
		y.world.OfflineFor += d
	}
}

func (y *yard) land(f fact.Fact) { y.facts[f.Stay] = append(y.facts[f.Stay], f) }

// parked gives the lot a car that entered by another gate.
func (y *yard) parked(p plate.Plate, ago time.Duration) gatetest.Visit {
	visit := gatetest.NewVisit(p)
	y.land(visit.Entered(y.world.Now.Add(-ago)))
	return visit
}

func (y *yard) pay(visit gatetest.Visit, amount money.Amount) {
	y.land(visit.Paid(y.world.Now, amount))
}

func (y *yard) stay(id uuid.UUID) stay.Stay {
	s := stay.Fold(id, y.facts[id])
	if s.Tariff == gatetest.Standard.Hash {
		s.Rules = gatetest.Standard.Tariff
	}
	if s.State() == stay.Inside {
		s.Cover, s.Bays = y.cover(s), y.baysOf(s.Plate, s.BaysAfter())
	}
	return s
}

func (y *yard) stays(p plate.Plate) (stays []stay.Stay) {
	for id := range y.facts {
		if s := stay.Fold(id, y.facts[id]); s.Plate == p && s.State() != stay.Unlisted {
			stays = append(stays, y.stay(id))
		}
	}
	slices.SortFunc(stays, stay.NewestFirst)
	return stays
}

func (y *yard) latest(p plate.Plate) *stay.Stay {
	if stays := y.stays(p); len(stays) > 0 {
		return &stays[0]
	}
	return nil
}

func (y *yard) listed(id uuid.UUID) *stay.Stay {
	if s := y.stay(id); s.State() != stay.Unlisted {
		return &s
	}
	return nil
}

func (y *yard) nearest(read plate.Plate) match.Result {
	var inside match.Index
	for id := range y.facts {
		if s := stay.Fold(id, y.facts[id]); s.State() == stay.Inside {
			inside.Add(s.Plate)
		}
	}
	return inside.Match(read)
}

func (y *yard) commit(drafts []lane.Draft) {
	author := journal.Author{Gate: "north", Lot: "central", Clock: clock.Reading{Wall: y.world.Now}}
	for _, draft := range drafts {
		y.land(gatetest.Must(author.FactWithID(draft.ID, draft.Stay, draft.Body, draft.Personal)))
	}
}

// do steps the lane and carries out its actions, as the lane's goroutine would.
func (y *yard) do(input lane.Input) (actions lane.Actions) {
	world := *y.world
	if y.opposite != nil {
		world.Opposite = &y.opposite.State
	}
	y.State, actions = lane.Step(y.State, input, world)
	if actions.IfRecorded && y.diskFull {
		y.State, _ = lane.Step(y.State, lane.NotRecorded{}, world)
		actions.Pulse = false
		return actions
	}
	y.commit(actions.Record)
	if actions.Pulse {
		y.State, _ = lane.Step(y.State, lane.Pulsed(y.arm), world)
	}
	return actions
}

// expect checks what an input leads to, written as "exited:paid pulse".
func (y *yard) expect(input lane.Input, want string) lane.Actions {
	y.t.Helper()
	actions := y.do(input)
	if got := strings.Join(describe(actions), " "); got != want {
		y.t.Fatalf("%T%+v led to %q, want %q", input, input, got, want)
	}
	return actions
}

func describe(actions lane.Actions) (got []string) {
	for _, draft := range actions.Record {
		word := string(draft.Body.Kind())
		switch body := draft.Body.(type) {
		case fact.Identified, fact.Acknowledged:
			// They change nothing, and have a test of their own.
			continue
		case fact.Exited:
			word += ":" + string(body.Reason)
		case fact.Opened:
			word += ":" + string(body.Reason)
		case fact.Refused:
			word += ":" + string(body.Reason)
		case fact.Waiting:
			word += fmt.Sprintf(":%d", body.Due)
		}
		got = append(got, word)
	}
	if actions.Pulse {
		got = append(got, "pulse")
	}
	if actions.Refusal != "" {
		got = append(got, string(actions.Refusal))
	}
	return got
}

func (y *yard) expectCar(p plate.Plate, v verdict.Verdict, due money.Amount) {
	y.t.Helper()
	if car := y.Car; car.Plate != p || car.Verdict != v || car.Due != due {
		y.t.Fatalf("the lane shows %q, %q, owing %d; want %q, %q, owing %d", car.Plate, car.Verdict, car.Due, p, v, due)
	}
}

// expectStays checks the stays of A1.
func (y *yard) expectStays(want ...stay.State) {
	y.t.Helper()
	var got []stay.State
	for _, s := range y.stays("A1") {
		got = append(got, s.State())
	}
	if !slices.Equal(got, want) {
		y.t.Fatalf("the stays, newest first, are %v; want %v", got, want)
	}
}
