package modbus

import (
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

// pulse is a caller waiting in Pulse.
type pulse struct {
	output config.Output
	result chan<- error
}

// serve sends a pulse, once, and answers its caller. It returns an error if the
// port failed or the board has fallen silent.
func (s *session) serve(p pulse) error {
	sentAt := time.Now()
	_, err := s.exchange(pulseRequest(p.output.Line, p.output.Pulse))
	s.ends[p.output.Line] = time.Now().Add(p.output.Pulse)
	if errors.Is(err, errNoReply) && s.readsCoils {
		err = s.confirm(p.output, sentAt)
	}
	subject := fmt.Sprintf("the pulse on output %d", p.output.Line)

	if failure, ok := errors.AsType[portError](err); ok {
		if failure.unsent {
			p.result <- device.NotPulsed(err)
		} else {
			p.result <- fmt.Errorf("%s is unconfirmed: %w", subject, err)
		}
		return err
	}
	refusal, isRefusal := errors.AsType[exception](err)
	switch {
	case err == nil:
		p.result <- nil
	case isRefusal && refusal.beforeActing():
		p.result <- device.NotPulsed(s.explain(fmt.Errorf("refused %s: %w; it needs the timed-pulse command", subject, err)))
	case errors.Is(err, errStillOff):
		p.result <- device.NotPulsed(s.explain(fmt.Errorf("missed %s: %w; check the A and B wires", subject, err)))
	case errors.Is(err, errNoReply):
		err = describe(err, subject)
		p.result <- s.explain(err)
		return err
	default:
		p.result <- s.explain(fmt.Errorf("did not confirm %s: %w", subject, err))
	}
	return nil
}

var (
	errStillOff = errors.New("the relay is still off")
	errTooLate  = errors.New("its reply was lost, and the pulse was too short to check")
)

// confirm asks the board about a pulse that it did not acknowledge.
func (s *session) confirm(output config.Output, sentAt time.Time) error {
	coils, err := s.exchange(readRequest(readCoils, output.Line))
	if failure, ok := errors.AsType[portError](err); ok {
		// Whatever became of this request, the pulse had been sent.
		return portError{error: failure.error}
	}
	switch {
	case err != nil:
		return errNoReply
	case coils.on(output.Line):
		return nil
	// A board's timer may run out up to one step early.
	case time.Since(sentAt) < output.Pulse-pulseStep:
		return errStillOff
	}
	return errTooLate
}
