// Package prompt says what a lane tells its driver, on a sign or a monitor.
package prompt

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// Signal is the colour of a prompt.
type Signal string

const (
	Idle Signal = "idle"
	Go   Signal = "go"
	Stop Signal = "stop"
)

// Prompt is a few short lines. Any may be empty.
type Prompt struct {
	Plate, Status, Advice string
	// Note is what the driver's pass or booking does, or why it does not.
	Note   string
	Signal Signal
	// Payable is the stay that the driver is asked to pay for, if any.
	Payable uuid.UUID
}

// Lines leaves out the empty ones.
func (p Prompt) Lines() (lines []string) {
	for _, line := range []string{p.Plate, p.Status, p.Advice, p.Note} {
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Speech is empty while there is no car to speak to.
func (p Prompt) Speech() string {
	if p.Signal == Idle {
		return ""
	}
	return strings.Join(p.Lines(), ", ")
}

// Lot is what a driver is told of the lot.
type Lot struct {
	Language config.Language
	Zone     *time.Location
	// Free is nil for a lot with no capacity.
	Free *int
	Fire bool
}

// For returns the prompt of a lane. CodeButton says whether it has one.
func For(s lane.State, codeButton bool, lot Lot) Prompt {
	w := english
	if lot.Language == config.Chinese {
		w = chinese
	}
	car := s.Car
	// The next driver must not be told to drive on.
	if car.Verdict == "" || s.Through() {
		return idle(s, lot, w)
	}
	p := Prompt{Plate: string(car.Plate), Signal: Stop, Advice: w.wait, Note: passNote(car, w)}
	if digits := car.Plate.CodeDigits(); digits != "" {
		p.Plate = fmt.Sprintf(w.code, digits)
	}
	if car.Verdict.Opens() {
		return withBooking(opening(p, s, w), s, lot.Zone, w)
	}
	switch car.Verdict {
	case verdict.Unpaid:
		p.Status, p.Advice, p.Payable = car.Currency.Format(car.Due), w.pay, car.Stay
	case verdict.Blocked:
		p.Status, p.Advice = w.blocked, w.turnBack
	case verdict.Passback:
		p.Status = w.passback
	case verdict.Full:
		p.Status, p.Advice = w.full, w.turnBack
	case verdict.Closed:
		p.Status, p.Advice = w.fire, w.turnBack
	case verdict.Unread:
		if p.Status = w.unread; codeButton {
			p.Advice = w.pressButton
		}
	case verdict.NoEntry, verdict.Ambiguous:
		p.Status = w.noEntry
	default:
	}
	if s.Troubles.Help {
		p.Advice = w.helpCalled
	}
	return withBooking(p, s, lot.Zone, w)
}

func idle(s lane.State, lot Lot, w words) Prompt {
	entry := s.Direction == config.Entry
	switch {
	case s.Troubles.Help:
		return Prompt{Status: w.helpCalled, Signal: Stop}
	case lot.Fire && entry:
		return Prompt{Status: w.fire, Advice: w.turnBack, Signal: Stop}
	case s.Holding:
		return Prompt{Status: w.heldOpen, Signal: Idle}
	case !entry:
		return Prompt{Status: w.exit, Signal: Idle}
	case lot.Free == nil:
		return Prompt{Status: w.welcome, Signal: Idle}
	case *lot.Free == 0:
		return Prompt{Status: w.full, Signal: Idle}
	}
	return Prompt{Status: w.welcome, Advice: fmt.Sprintf(w.spaces, *lot.Free), Signal: Idle}
}

func opening(p Prompt, s lane.State, w words) Prompt {
	car := s.Car
	if car.Arm == lane.Next || car.Arm == lane.Failed || car.Arm == lane.Unsure {
		if s.Troubles.Help {
			p.Advice = w.helpCalled
		}
		return p
	}
	p.Signal, p.Status, p.Advice = Go, w.goodbye, w.driveOn
	switch {
	case s.Direction == config.Entry && car.Plate.CodeDigits() != "":
		p.Status = w.keepCode
	case s.Direction == config.Entry:
		p.Status = w.welcome
	case car.Verdict == verdict.Released && car.Due > 0:
		p.Status = fmt.Sprintf(w.payLater, car.Currency.Format(car.Due))
	}
	return p
}

func passNote(car lane.Car, w words) string {
	good := car.Pass == verdict.PassGood
	switch {
	case good && car.Due > 0:
		return w.passPartly
	case good && !car.Verdict.Opens():
		return ""
	case car.DaysLeft == 1:
		return w.passLastDay
	case car.DaysLeft > 1:
		return fmt.Sprintf(w.passDaysLeft, car.DaysLeft)
	case good, car.Verdict == verdict.Pass:
		return w.pass
	}
	return w.passFails[car.Pass]
}
