package paycodes

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/paycode"
)

const (
	// guessesAtOnce wrong codes are allowed at a place, and then one in each GuessEvery, which is so the longest that a right one waits.
	guessesAtOnce = 5
	GuessEvery    = 10 * time.Second
	// ticketsTried is how many of a stay's latest tickets a code is checked against. Each adds to the odds of a guess.
	ticketsTried = 4
	// ticketsKept is hours of a busy gate's.
	ticketsKept = 256
)

// Place is where codes are given. Each has its own allowance, so nobody at a keypad can use up the booth's.
type Place string

type showing struct {
	paycode.Ticket
	Lane string `json:"lane"`
	// Last is when it was last on a display.
	Last time.Duration `json:"last_ns"`
}

// Show notes that a ticket is on a lane's display, and returns its path at the cloud. That is empty unless the gate has its key.
func (d *Desk) Show(lot, lane string, t paycode.Ticket) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.sells() {
		return ""
	}
	others := slices.DeleteFunc(d.Shown, func(s showing) bool { return s.Ticket == t && s.Lane == lane })
	if len(others) == len(d.Shown) {
		d.changed.Ring()
	}
	d.Shown = others[max(len(others)+1-ticketsKept, 0):]
	d.Shown = append(d.Shown, showing{t, lane, d.now()})
	return d.Key.Path(lot, t)
}

// LastIn returns the stay whose ticket a lane last showed, if that was within a time, or else uuid.Nil.
func (d *Desk) LastIn(lane string, within time.Duration) uuid.UUID {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range slices.Backward(d.Shown) {
		if s.Lane == lane && d.now()-s.Last <= within {
			return s.Stay
		}
	}
	return uuid.Nil
}

// Offered reports whether a stay has been shown a ticket.
func (d *Desk) Offered(stay uuid.UUID) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.Shown, func(s showing) bool { return s.Stay == stay })
}

// Finding is what came of a code.
type Finding struct {
	// Ticket is nil unless the code is right. Age is how long ago it was last on a display.
	Ticket *paycode.Ticket
	Age    time.Duration
	// Wait is above 0 for a code that came too soon, and was not looked at.
	Wait time.Duration
}

// Check tries a code against a stay's latest tickets. Current is what the stay would be shown now, and may have no Amount.
func (d *Desk) Check(at Place, current paycode.Ticket, code paycode.Code) Finding {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.now()
	if wait := d.Forgiven[at] - now - (guessesAtOnce-1)*GuessEvery; wait > 0 {
		return Finding{Wait: wait}
	}
	if d.Key == nil {
		return Finding{}
	}
	for _, s := range d.candidates(showing{Ticket: current, Last: now}) {
		if d.Key.Accepts(s.Ticket, code) {
			return Finding{Ticket: &s.Ticket, Age: now - s.Last}
		}
	}
	d.Forgiven[at] = max(d.Forgiven[at], now) + GuessEvery
	d.changed.Ring()
	return Finding{}
}

func (d *Desk) candidates(current showing) (found []showing) {
	// It may have been shown just before a power cut, and never saved. An outdated key may have been copied, and is good only for what was shown.
	if current.Amount > 0 && !d.outdated {
		found = append(found, current)
	}
	for _, s := range slices.Backward(d.Shown) {
		if s.Stay == current.Stay && len(found) < ticketsTried && !slices.ContainsFunc(found, func(f showing) bool { return f.Ticket == s.Ticket }) {
			found = append(found, s)
		}
	}
	return found
}
