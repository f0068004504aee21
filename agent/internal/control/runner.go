package control

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/words"
)

const (
	// lookEvery is the grain of a lane's timeouts.
	lookEvery = 200 * time.Millisecond
	// pulseLimit keeps a hung board from hanging its lane.
	pulseLimit = 3 * time.Second
	// deviceStart is how long a device is given to open at start.
	deviceStart = 3 * time.Second
	// inputBacklog outlasts the longest step at the fastest rate of debounced edges.
	inputBacklog = 1024
)

// runner is one lane's goroutine.
type runner struct {
	*Control
	wiring   config.Lane
	contacts []contact
	// stepping guards state from the opposite lane's goroutine, which shares it.
	stepping *sync.Mutex
	state    lane.State
	opposite *runner
	signed   prompt.Prompt
	// kept is the last snapshot that was filed.
	kept *snapshot
	// contactHeld says that the board may be holding the arm up.
	contactHeld bool

	sightings chan sighting
	inputs    chan lane.Input
	commands  chan command
	// boardTried and cameraTried close when the device has first been opened or found missing, and started after both.
	boardTried           <-chan struct{}
	cameraTried, started chan struct{}

	shown     atomic.Pointer[lane.State]
	snapshot  atomic.Pointer[snapshot]
	echo      atomic.Pointer[Echo]
	steppedAt atomic.Int64
}

type command struct {
	input lane.Input
	done  chan error
}

func newRunner(c *Control, wiring config.Lane) *runner {
	r := &runner{
		Control: c, wiring: wiring, contacts: contactsOf(wiring), stepping: &sync.Mutex{}, state: lane.New(c.Gate.ID, wiring),
		sightings: make(chan sighting), inputs: make(chan lane.Input, inputBacklog), commands: make(chan command),
		cameraTried: make(chan struct{}), started: make(chan struct{}),
	}
	r.shown.Store(new(r.state))
	r.steppedAt.Store(int64(c.Clock.Now().Uptime))
	return r
}

func (r *runner) run(ctx context.Context) {
	landed, stop := r.Landed.Listen()
	defer stop()
	// A car that is read as the gate starts must not lose its pulse to a board that is still opening.
	giveUp, cancel := context.WithTimeout(ctx, deviceStart)
	for _, tried := range []<-chan struct{}{r.boardTried, r.cameraTried} {
		select {
		case <-tried:
		case <-giveUp.Done():
		}
	}
	cancel()
	r.resumeHold()
	close(r.started)

	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for {
		select {
		case input := <-r.inputs:
			_ = r.handle(input) // The lane's state and alarms show any failure.
		case s := <-r.sightings:
			r.catchUp()
			r.see(s)
		case c := <-r.commands:
			r.catchUp()
			c.done <- r.handle(c.input)
		case <-landed:
			r.look()
		case <-tick.C:
			r.look()
		case <-ctx.Done():
			return
		}
	}
}

// catchUp comes before any decision, so that it is made by where the cars are now.
func (r *runner) catchUp() {
	for len(r.inputs) > 0 {
		_ = r.handle(<-r.inputs)
	}
}

func (r *runner) look() {
	r.catchUp()
	_ = r.handle(lane.Look{})
}

func (r *runner) handle(input lane.Input) error {
	defer r.show()
	began := time.Now()
	author, actions := r.step(input)
	r.releaseContact()
	switch actions.Refusal {
	case lane.Stale:
		return ErrStale
	case lane.HasEntry:
		return ErrRefused.because("has_entry")
	case lane.LeftSince:
		return ErrRefused.because("left_since")
	}
	if err := r.record(author, actions); err != nil {
		r.Log.Error("cannot record a car", "lane", r.wiring.ID, "error", err)
		r.step(lane.NotRecorded{})
		return err
	}
	if !actions.Pulse {
		return nil
	}
	arm, err := r.pulse()
	r.step(lane.Pulsed(arm))
	r.Metrics.pulsed(r.wiring.ID, r.state.Car, time.Since(began))
	r.Log.Info("pulse", "lane", r.wiring.ID, "verdict", r.state.Car.Verdict, "stay", r.state.Car.Stay, "arm", arm)
	return err
}

func (r *runner) step(input lane.Input) (author journal.Author, actions lane.Actions) {
	policy := r.Policy()
	author = r.author(policy)
	now := author.Clock.Wall
	free := r.free(policy, now)
	world := lane.World{
		Now: now, Uptime: author.Clock.Uptime, Policy: policy, Fire: r.burning(), Full: free != nil && *free == 0,
		Latest: r.Journal.Latest, StayByID: r.Journal.Listed, Cover: r.Journal.Cover, Bays: r.Journal.Bays, NewID: ids.New, LastExit: r.lastExit,
		Blocked: func(p plate.Plate) (string, bool) { return r.Journal.Blocked(p, now) },
		Nearest: func(read plate.Plate) match.Result { return r.Journal.Store.Nearest(read, policy.FreshSince(now)) },
	}
	r.stepping.Lock()
	defer r.stepping.Unlock()
	if r.opposite != nil {
		world.Opposite = &r.opposite.state
	}
	world.OfflineFor, world.Offline = r.Cloud.OfflineFor()
	r.state, actions = lane.Step(r.state, input, world)
	r.steppedAt.Store(int64(world.Uptime))
	return author, actions
}

func (r *runner) record(author journal.Author, actions lane.Actions) (err error) {
	if len(actions.Record) == 0 {
		return nil
	}
	facts := make([]fact.Fact, len(actions.Record))
	for i, draft := range actions.Record {
		if facts[i], err = author.FactWithID(draft.ID, draft.Stay, draft.Body, draft.Personal); err != nil {
			return err
		}
	}
	if actions.IfRecorded {
		return r.Journal.Write(store.Batch{Facts: facts})
	}
	r.Journal.Keep(facts...)
	r.Cloud.Hasten(facts)
	return nil
}

func (r *runner) pulse() (lane.Arm, error) {
	ctx, cancel := context.WithTimeout(context.Background(), pulseLimit)
	defer cancel()
	err := r.closeContact(ctx)
	if err == nil {
		r.Alarms.Clear(alarm.Pulse, r.wiring.ID)
		return lane.Lifted, nil
	}
	arm, text, message := lane.Unsure, "may not have opened", words.Message("arm_unsure")
	if errors.Is(err, drivers.ErrNotPulsed) {
		arm, text, message = lane.Failed, "did not open", "arm_failed"
	}
	r.Alarms.Raise(alarm.Alarm{Code: alarm.Pulse, Subject: r.wiring.ID, Severity: alarm.Critical,
		Text: fmt.Sprintf("The arm in lane %q %s. Look at it, and press Open if it is down (%v).", r.wiring.ID, text, err)})
	return arm, &Refusal{message: message, values: []string{"Cause", err.Error()}, cause: err}
}

func (r *runner) show() {
	r.keepPicture()
	if before := r.shown.Load(); !r.state.LooksLike(*before) {
		if r.state.Troubles != before.Troubles {
			r.report(r.state.Troubles)
		}
		r.shown.Store(new(r.state))
		r.Shown.Ring()
	}
	if sign := r.Signs[r.wiring.ID]; sign != nil {
		if now, _ := r.Prompt(r.wiring.ID); now != r.signed {
			r.signed = now
			sign.Show(drivers.SignText{Lines: now.Lines(), Speech: now.Speech()})
		}
	}
}

func (r *runner) signHealth(err error) {
	r.health(err, alarm.Alarm{Code: alarm.Sign, Subject: r.wiring.ID, Severity: alarm.Warning,
		Text: fmt.Sprintf("The sign in lane %q is not working, so tell drivers their fee", r.wiring.ID)})
}
