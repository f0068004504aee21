package test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

const remoteExit = "/api/v1/lots/central/gates/north/lanes/out"

type remoteCommand struct{ Action, Author, Outcome, Fact string }

// remoteAwaitExit waits for the cloud to show the exit lane as wanted.
func (s *site) remoteAwaitExit(wanted func(wire.LiveLane) bool) (lane wire.LiveLane) {
	s.t.Helper()
	eventually(s.t, func() error {
		text := get(s.t, s.Client, "/api/v1/lots/central/lanes")
		if lanes := decode[struct{ Gates []wire.LiveLanes }](s.t, text).Gates[0].Lanes; len(lanes) == 2 && wanted(lanes[1]) {
			lane = lanes[1]
			return nil
		}
		return fmt.Errorf("the lanes are %s", text)
	})
	return lane
}

func (s *site) remoteOpen(id uuid.UUID, turn uint64, outcome string) {
	s.t.Helper()
	answer := call(s.t, s.Client, http.MethodPost, remoteExit+"/open", fmt.Sprintf(`{"id":%q,"reason":"lost ticket","turn":%d}`, id, turn)).want(http.StatusOK)
	must(s.t, same("the outcome", decode[remoteCommand](s.t, answer.body).Outcome, outcome))
}

func TestAnOperatorAnswersAHelpCallAndOpensOnceFromAfar(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.newGate(rig.Wiring{Gate: "north"})
	g.wire("out", input("help_button", helpLine))
	film := g.startWithPictures()
	g.awaitVersion(1)
	atEntry := film("in", "AB123", redPaint)
	g.awaitCar("in", "AB123", "admitted")
	atExit := film("out", "AB123", bluePaint)
	g.pressButton(helpLine)

	seen := s.remoteAwaitExit(func(l wire.LiveLane) bool { return l.Help && l.Car != nil && l.Car.HasPicture && l.Car.Due == 500 })
	eventually(t, func() error { return contains("the alarms", get(t, s.Client, "/api/v1/alarms"), `"help"`) })
	g.awaitSynced()
	pictures := "/stays/" + seen.Car.Stay.String() + "/pictures/"
	must(t, same("the picture in the lane", get(t, s.Client, remoteExit+"/picture"), string(atExit)))
	must(t, same("the entry's picture", get(t, s.Client, "/api/v1/lots/central"+pictures+"entry"), string(atEntry)))
	call(t, s.Client, http.MethodGet, "/api/v1/lots/central"+pictures+"exit", "").wantProblem(http.StatusNotFound)
	call(t, s.Client, http.MethodGet, "/api/v1/lots/airport"+pictures+"entry", "").wantProblem(http.StatusNotFound)
	call(t, s.Client, http.MethodPost, remoteExit+"/acknowledge", "").want(http.StatusOK)
	s.remoteAwaitExit(func(l wire.LiveLane) bool { return !l.Help })

	call(t, s.Client, http.MethodPost, remoteExit+"/open", fmt.Sprintf(`{"id":%q,"reason":" "}`, uuid.New())).wantProblem(http.StatusUnprocessableEntity, "reason")
	s.remoteOpen(uuid.New(), seen.Turn-1, "stale")
	g.wantPulses(1, 0)
	down, id := subscribe(t, dial(t, s.brokerURL()), gateTopic("north", "down")), uuid.New()
	s.remoteOpen(id, seen.Turn, "opened")
	s.remoteOpen(id, seen.Turn, "opened")
	g.wantPulses(1, 1)

	// A broker that repeats the command, and keeps it for the gate's next run.
	_, command := nextMessage(t, down, func(m wire.Message) bool { return m.Command != nil })
	up := subscribe(t, dial(t, s.brokerURL()), gateTopic("north", "up"))
	publish(t, s.brokerURL(), gateTopic("north", "down"), true, command)
	again, _ := nextMessage(t, up, func(m wire.Message) bool { return m.Done != nil })
	must(t, same("the answer to the repeat", *again.Done, wire.Done{Command: id, Outcome: "opened"}))
	g.wantPulses(1, 1)
	g.awaitSynced()
	g.crash()
	g.awaitSynced()
	s.remoteAwaitExit(func(l wire.LiveLane) bool { return l.Car == nil })
	s.remoteOpen(id, seen.Turn, "opened")
	s.remoteOpen(uuid.New(), seen.Turn, "stale")
	g.cut()
	eventually(t, func() error {
		return contains("the fleet", get(t, s.Client, "/api/v1/gates"), `"lot":"central","online":false`)
	})
	s.remoteOpen(uuid.New(), seen.Turn, "offline")
	call(t, s.Client, http.MethodGet, remoteExit+"/picture", "").wantProblem(http.StatusBadGateway, "offline")
	g.mend()
	g.wantPulses(1, 1)

	var history []string
	for _, c := range decode[struct{ Commands []remoteCommand }](t, get(t, s.Client, "/api/v1/lots/central/commands")).Commands {
		history = append(history, fmt.Sprintf("%s %s %s %t", c.Author, c.Action, c.Outcome, c.Fact != ""))
	}
	must(t, same("the commands, and whether each has a fact", history, []string{
		"admin open offline false", "admin open stale false", "admin open opened true", "admin open stale false", "admin acknowledge acknowledged false",
	}))
}
