package clock_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/sync/wire"
)

// running is a gate's program on a booth's computer.
type running struct {
	*booth
	clock *clock.Clock
}

func (b *booth) run() running {
	b.booted = b.now
	c := clock.New(b.system, time.Time{})
	c.Resume(b.name, clock.Past{}, func(clock.Jump) {})
	return running{b, c}
}

// ask returns the answer of a cloud that is off by so much, and gets the question after a delay.
func (r running) ask(delay, off time.Duration) wire.Message {
	question := wire.Message{Have: &wire.Have{Ask: true}}
	r.clock.Stamp(question)
	r.pass(delay)
	return wire.Message{Have: &wire.Have{Pong: question.Have.Ping, Clock: &wire.Clock{Time: r.now.Add(off), Rank: wire.ClockOfCloud}}}
}

func (r running) expectOffAfter(answer wire.Message, want time.Duration) {
	r.t.Helper()
	r.clock.Hear(answer)
	if got := r.clock.Now().Wall.Sub(r.now); got != want {
		r.t.Fatalf("the gate keeps a time that is off by %v, want %v", got, want)
	}
}

func TestADelayedMessageSetsNoClockBack(t *testing.T) {
	for late := time.Duration(0); late < 3*time.Minute; late += time.Second {
		north := newLot(t).booth("north", 0, true).run()
		answer := north.ask(0, 0)
		north.pass(late)
		north.expectOffAfter(answer, 0)
		north.expectOffAfter(wire.Message{Have: &wire.Have{Clock: answer.Have.Clock}}, 0)
		// The next run is just as old as the last was when it asked.
		north.run().expectOffAfter(answer, 0)
	}
}

func TestOnePromptAnswerMendsAClockToWithinHalfItsTrip(t *testing.T) {
	for _, off := range []time.Duration{time.Hour, -time.Hour} {
		for _, c := range []struct{ up, down, want time.Duration }{
			{0, 0, 0},
			{4 * time.Second, 4 * time.Second, 0},
			{20 * time.Second, 0, 10 * time.Second},
			{0, 20 * time.Second, -10 * time.Second},
			{time.Second, 20 * time.Second, off},
		} {
			north := newLot(t).booth("north", off, true).run()
			answer := north.ask(c.up, 0)
			north.pass(c.down)
			north.expectOffAfter(answer, c.want)
		}
	}
}

func TestAnOvertakenAnswerDoesNotUndoAJumpOfTheCloudsClock(t *testing.T) {
	for _, off := range []time.Duration{time.Hour, -time.Hour} {
		north := newLot(t).booth("north", 0, true).run()
		before := north.ask(0, 0)
		north.pass(5 * time.Second)
		north.expectOffAfter(north.ask(0, off), off)
		north.expectOffAfter(before, off)
	}
}
