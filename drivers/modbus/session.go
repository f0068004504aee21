package modbus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

const (
	pollEvery = 50 * time.Millisecond
	// checkEvery is how often a board with no wired inputs is checked, and a failed one tried again.
	checkEvery = 500 * time.Millisecond
	// attempts is how often a request other than a pulse may go unanswered before the board counts as failed.
	attempts = 3
)

// session is the one goroutine that owns an open port.
type session struct {
	*bus
	wiring drivers.Wiring
	loops  *loops
	health *device.Health
	ends   device.PulseEnds
	orders chan order
	closed chan struct{}
	// readsCoils is false for a board that takes commands but cannot be asked about them.
	readsCoils bool
	// pulseConfirmed says that the board answered for the latest pulse.
	pulseConfirmed bool
}

// run returns when ctx ends or the port fails.
func (s *session) run(ctx context.Context) error {
	for {
		err := s.start(ctx)
		if err == nil {
			err = s.watch(ctx)
		}
		for err != nil && !isFinal(ctx, err) {
			s.health.Set(s.explain(err))
			err = s.idle(ctx, checkEvery)
		}
		if isFinal(ctx, err) {
			close(s.closed)
			if ctx.Err() != nil {
				s.stop()
			}
			return err
		}
	}
}

func isFinal(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.As(err, new(portError))
}

// start learns what the board and its adapter do, and turns the wired relays off.
func (s *session) start(ctx context.Context) error {
	s.loops.forget()
	// No pulse goes ahead of this, or its echo could pass for its reply.
	probed, err := s.probe()
	if err != nil {
		return err
	}
	for _, output := range s.wiring.Outputs {
		if err := s.turnOff(ctx, output.Line); err != nil {
			return err
		}
	}
	if probed {
		return nil
	}
	// The board is there now, though it may have missed the first question.
	if err := s.giveWay(ctx); err != nil {
		return err
	}
	_, err = s.probe()
	return err
}

func (s *session) probe() (answered bool, err error) {
	_, err = s.exchange(readRequest(readCoils, 0))
	if errors.As(err, new(portError)) {
		return false, err
	}
	s.readsCoils = err == nil
	return !errors.Is(err, errNoReply), nil
}

func (s *session) turnOff(ctx context.Context, line int) error {
	if err := s.giveWay(ctx); err != nil {
		return err
	}
	// A pulse is never cut short. If it was confirmed, the board's timer will end it.
	for s.ends.Running(line) {
		if s.pulseConfirmed {
			return nil
		}
		if err := s.idle(ctx, pollEvery); err != nil {
			return err
		}
	}
	if _, err := s.exchange(offRequest(line)); err != nil {
		return describe(err, fmt.Sprintf("output %d", line))
	}
	return nil
}

// watch returns when the board or the port fails, or ctx ends.
func (s *session) watch(ctx context.Context) error {
	every := checkEvery
	if len(s.wiring.Inputs) > 0 {
		every = pollEvery
	}
	for {
		next := time.Now().Add(every)
		if err := s.look(ctx); err != nil {
			return err
		}
		s.health.Set(nil)
		if err := s.idle(ctx, time.Until(next)); err != nil {
			return err
		}
	}
}

func (s *session) look(ctx context.Context) error {
	switch {
	case len(s.wiring.Inputs) > 0:
		levels, err := s.read(ctx, readRequest(readInputs, s.loops.highest))
		if err != nil {
			return describe(err, fmt.Sprintf("input %d", s.loops.highest))
		}
		s.loops.sample(levels, time.Now())
	case s.readsCoils:
		_, err := s.read(ctx, readRequest(readCoils, 0))
		return describe(err, "its relays")
	}
	return nil
}

func (s *session) read(ctx context.Context, r request) (data bits, err error) {
	for range attempts {
		if err := s.giveWay(ctx); err != nil {
			return nil, err
		}
		if data, err = s.exchange(r); !errors.Is(err, errNoReply) {
			break
		}
	}
	return data, err
}

// giveWay comes before every request but a pulse. It leaves the silence that
// Modbus asks for between frames, in which pulses go first.
func (s *session) giveWay(ctx context.Context) error { return s.idle(ctx, s.frameGap()) }

func (s *session) frameGap() time.Duration { return max(s.wireTime(4), 2*time.Millisecond) }

// idle serves orders until the time is up and none is waiting.
func (s *session) idle(ctx context.Context, length time.Duration) error {
	timer := time.NewTimer(length)
	defer timer.Stop()
	for {
		var serve order
		select {
		case <-ctx.Done():
			return ctx.Err()
		case serve = <-s.orders:
		case <-timer.C:
			select {
			case serve = <-s.orders:
				timer.Reset(0)
			default:
				return s.checkPort()
			}
		}
		if err := serve(); err != nil {
			return err
		}
	}
}

func (s *session) checkPort() error {
	// Dropping input is the cheapest call that fails on a port that has hung up.
	err := s.port.DropInput()
	if err == nil {
		err = s.port.CheckPath()
	}
	if err != nil {
		return portError{error: err}
	}
	return nil
}

// stop tries every relay even if the board is silent, since it may still hear.
func (s *session) stop() {
	time.Sleep(s.ends.Grace())
	for _, output := range s.wiring.Outputs {
		time.Sleep(s.frameGap())
		_, _ = s.exchange(offRequest(output.Line))
	}
}

// describe says what a failed request was about.
func describe(err error, subject string) error {
	switch {
	case errors.As(err, new(exception)):
		return fmt.Errorf("refused a request for %s: %w; check that the board has that line", subject, err)
	case errors.Is(err, errNoReply):
		return fmt.Errorf("gave %w about %s; check its power, the A and B wires, baud and unit", err, subject)
	}
	return err
}

func (s *session) explain(err error) error {
	return fmt.Errorf("the board on %s, unit %d, %w", s.settings.Port, s.settings.Unit, err)
}
