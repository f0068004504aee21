package gpio

import (
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
)

const (
	// checkEvery is how often the lines are read, since a chip that vanishes sends no event.
	checkEvery = 500 * time.Millisecond
	maxQueued  = 256
)

func watch(ctx context.Context, relays *relays, loops *loops) error {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	var err error
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case err = <-relays.failed:
		case e := <-loops.edges:
			err = loops.follow(e)
		case <-ticker.C:
			if err = relays.check(); err == nil {
				err = loops.readAll()
			}
		}
	}
	return err
}

// loops holds the inputs. Only edges is used from more than one goroutine.
type loops struct {
	inputs []*loop
	byLine map[int]*loop
	edges  chan edge
	report func(line int, active bool)
}

type loop struct {
	line
	offset        int
	lastEdge      uint32
	known, active bool
}

func newLoops(report func(line int, active bool)) *loops {
	return &loops{byLine: map[int]*loop{}, edges: make(chan edge, maxQueued), report: report}
}

func (l *loops) claim(chip chip, inputs []config.Input) error {
	for _, wired := range inputs {
		line, err := chip.input(wired, l.enqueue)
		if err != nil {
			return err
		}
		input := &loop{line: line, offset: wired.Line}
		l.inputs, l.byLine[wired.Line] = append(l.inputs, input), input
	}
	return nil
}

// enqueue never blocks, since releasing a line waits for it. A dropped edge
// shows as a gap in the numbers, or at the next check.
func (l *loops) enqueue(e edge) {
	select {
	case l.edges <- e:
	default:
	}
}

func (l *loops) follow(e edge) error {
	if !l.apply(e) {
		return l.readAll()
	}
	return nil
}

// apply reports an edge, unless edges before it were lost.
func (l *loops) apply(e edge) (inStep bool) {
	input := l.byLine[e.line]
	inStep = e.number == input.lastEdge+1
	input.lastEdge = e.number
	if inStep {
		l.update(input, e.active)
	}
	return inStep
}

// readAll takes the queued edges first, so that none is replayed over a newer level.
func (l *loops) readAll() error {
	for range len(l.edges) {
		l.apply(<-l.edges)
	}
	for _, input := range l.inputs {
		active, err := input.get()
		if err != nil {
			return lineFailed(input.offset, err)
		}
		l.update(input, active)
	}
	return nil
}

func (l *loops) update(input *loop, active bool) {
	if !input.known || input.active != active {
		input.known, input.active = true, active
		l.report(input.offset, active)
	}
}

func (l *loops) release() {
	for _, input := range l.inputs {
		input.release()
	}
}

func lineFailed(offset int, err error) error {
	return fmt.Errorf("line %d failed: %w; check that the chip is still attached", offset, err)
}
