package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/paycode"
)

// refusalShown is how long a display says that a code was refused.
const refusalShown = 8 * time.Second

// Echo is what a lane's display says of its keypad and scanner.
type Echo struct {
	// Typed is the entry so far.
	Typed string
	// Waiting is a code that is waiting for its turn to be checked.
	Waiting, Refused bool

	at time.Time
}

// Echo returns the zero value for a lane that the gate does not have.
func (c *Control) Echo(laneID string) Echo {
	if r := c.runner(laneID); r != nil {
		if e := r.echo.Load(); e != nil && (!e.Refused || time.Since(e.at) < refusalShown) {
			return *e
		}
	}
	return Echo{}
}

func (r *runner) setEcho(e Echo) {
	e.at = time.Now()
	r.echo.Store(&e)
	r.Shown.Ring()
}

// readCodes works one keypad or scanner. A code that comes too soon is kept for its turn, so a driver gives it only once.
// A later one takes its place, so what a prankster has left behind delays nobody.
func (r *runner) readCodes(ctx context.Context, name string, reader drivers.CodeReader) {
	entered := make(chan string)
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { reader.Run(ctx, r.codeEvents(ctx, name, entered)) })

	var typed string
	for turn := (<-chan time.Time)(nil); ; {
		select {
		case typed = <-entered:
		case <-turn:
		case <-ctx.Done():
			return
		}
		wait, err := r.takeCode(ctx, name, typed)
		if turn = nil; wait > 0 {
			turn = time.After(wait)
		}
		r.setEcho(Echo{Waiting: wait > 0, Refused: errors.Is(err, ErrWrongCode)})
	}
}

func (r *runner) codeEvents(ctx context.Context, name string, entered chan<- string) drivers.CodeEvents {
	return drivers.CodeEvents{
		Typing: func(text string) {
			// Only the start of a code is shown, so that a scanner cannot be used to write on the display.
			if text = paycode.Tidy(text); text != "" && len(text) <= 2*paycode.Digits && strings.Trim(text, "0123456789") == "" {
				r.setEcho(Echo{Typed: text})
			} else if shown := r.echo.Load(); shown != nil && shown.Typed != "" && r.echo.CompareAndSwap(shown, nil) {
				r.Shown.Ring()
			}
		},
		Entered: func(text string) {
			select {
			case entered <- text:
			case <-ctx.Done():
			}
		},
		Health: func(err error) {
			r.health(err, alarm.Alarm{Code: alarm.CodeReader, Subject: r.wiring.ID + "/" + name, Severity: alarm.Warning,
				Text: fmt.Sprintf("The %s in lane %q is not working, so type drivers' pay codes at the booth", name, r.wiring.ID)})
		},
	}
}
