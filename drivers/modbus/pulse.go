package modbus

import (
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

// order answers a caller of Pulse or Hold. It returns an error if the port failed or the board has fallen silent.
type order func() error

// pulse sends a pulse, once.
func (s *session) pulse(output config.Output, result chan<- error) error {
	sentAt := time.Now()
	_, err := s.exchange(pulseRequest(output.Line, output.Pulse))
	endsAt := time.Now().Add(output.Pulse)
	if errors.Is(err, errNoReply) && s.readsCoils {
		err = s.confirm(output, sentAt)
	}
	subject := fmt.Sprintf("the pulse on output %d", output.Line)
	outcome := s.outcome(err, subject)
	result <- outcome

	s.pulseConfirmed = outcome == nil
	if !errors.Is(outcome, drivers.ErrNotPulsed) {
		s.ends[output.Line] = endsAt
	}
	return fatal(err, subject)
}

func (s *session) hold(line int, closed bool, result chan<- error) error {
	request, subject := offRequest(line), fmt.Sprintf("the hold of output %d", line)
	if closed {
		request = onRequest(line)
	}
	_, err := s.exchange(request)
	if err == nil {
		delete(s.ends, line)
	}
	result <- s.outcome(err, subject)
	return fatal(err, subject)
}

// fatal leaves out the errors of a board that is still answering.
func fatal(err error, subject string) error {
	if errors.Is(err, errNoReply) || errors.As(err, new(portError)) {
		return describe(err, subject)
	}
	return nil
}

// outcome words a pulse's error, and marks it if the relay is known not to have closed.
func (s *session) outcome(err error, subject string) error {
	failure, portFailed := errors.AsType[portError](err)
	refusal, wasRefused := errors.AsType[exception](err)
	switch {
	case err == nil:
		return nil
	case portFailed && failure.unsent:
		return device.NotPulsed(err)
	case portFailed:
		return fmt.Errorf("%s is unconfirmed: %w", subject, err)
	case wasRefused && refusal.beforeActing():
		return device.NotPulsed(s.explain(fmt.Errorf("refused %s: %w; check that it has the timed-pulse command", subject, err)))
	case errors.Is(err, errStillOff):
		return device.NotPulsed(s.explain(fmt.Errorf("missed %s: %w; check the A and B wires", subject, err)))
	case errors.Is(err, errNoReply):
		return s.explain(describe(err, subject))
	}
	return s.explain(fmt.Errorf("did not confirm %s: %w", subject, err))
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
