package control

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// payWithin is the time that a driver has for paying a ticket. As with an order, the time for leaving comes on top.
const payWithin = 15 * time.Minute

// These are why a pay code was not accepted.
var (
	ErrWrongCode = &Refusal{message: "code_refused"}
	ErrTooSoon   = &Refusal{message: "code_unchecked"}
)

// owing reports whether a car is asked for money: before the arm, or as it is let out with a debt.
func owing(car lane.Car) bool {
	return car.Stay != uuid.Nil && car.Due > 0 && (car.Verdict == verdict.Unpaid || car.Verdict == verdict.Released)
}

// ticketOf is for what a stay owes now. A lane can know better than the stay does, where the plate read has a pass.
func (c *Control) ticketOf(s stay.Stay, car lane.Car) paycode.Ticket {
	due := s.Due(c.Clock.Now().Wall)
	if car.Stay == s.ID && owing(car) {
		due = min(due, car.Due)
	}
	return paycode.Ticket{Gate: c.Gate.ID, Stay: s.ID, Amount: due, Currency: s.Currency, Paid: s.Paid}
}

// ShowTicket returns the address at which a lane's driver can buy a pay code, and counts it as shown.
// It is empty unless the gate is offline and the car owes money.
func (c *Control) ShowTicket(laneID string) string {
	r, lot := c.runner(laneID), c.Policy()
	if _, offline := c.Cloud.OfflineFor(); r == nil || c.Codes == nil || !offline || lot.PayURL == "" {
		return ""
	}
	state := r.shown.Load()
	if !owing(state.Car) || state.Through() {
		return ""
	}
	s := c.Journal.Listed(state.Car.Stay)
	if s == nil {
		return ""
	}
	if t := c.ticketOf(*s, state.Car); t.Amount > 0 {
		if path := c.Codes.Show(lot.ID, laneID, t); path != "" {
			return lot.PayURL + path
		}
	}
	return ""
}

// AwaitsCode reports whether a lane's driver may have a pay code to give.
func (c *Control) AwaitsCode(state lane.State) bool {
	if c.Codes == nil {
		return false
	}
	s := c.Journal.Listed(c.payerIn(state))
	return s != nil && c.Codes.Offered(s.ID) && s.Due(c.Clock.Now().Wall) > 0
}

// payerIn returns the stay that a code in a lane must be for. A lane that has lost track of its car,
// as it does in a restart, goes by the last ticket that it showed.
func (c *Control) payerIn(state lane.State) uuid.UUID {
	if car := state.Car; owing(car) || car.Waiting() && car.Plate != "" {
		return car.Stay
	}
	return c.Codes.LastIn(state.ID, payWithin+c.Policy().LeaveWithin)
}

// TakeCode records the payment that a pay code typed at the booth proves, which lets its car out.
func (c *Control) TakeCode(ctx context.Context, laneID, typed string) error {
	r := c.runner(laneID)
	if r == nil {
		return ErrNoLane
	}
	wait, err := r.takeCode(ctx, "booth", typed)
	if wait > 0 {
		return ErrTooSoon.because("code_wait", "Seconds", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
	return err
}

// takeCode gives a time to wait if the code came too soon to be looked at.
func (r *runner) takeCode(ctx context.Context, place, typed string) (wait time.Duration, err error) {
	code, valid := paycode.Parse(typed)
	if !valid {
		return 0, ErrWrongCode.because("code_form", "Digits", strconv.Itoa(paycode.Digits))
	}
	state := *r.shown.Load()
	var payer *stay.Stay
	if r.Codes != nil {
		payer = r.Journal.Listed(r.payerIn(state))
	}
	if payer == nil {
		return 0, ErrWrongCode.because("code_no_car")
	}
	found := r.Codes.Check(paycodes.Place(r.wiring.ID+"/"+place), r.ticketOf(*payer, state.Car), code)
	switch {
	case found.Wait > 0:
		return found.Wait, nil
	case found.Ticket == nil:
		r.Log.Warn("a wrong pay code", "lane", r.wiring.ID, "at", place)
		return 0, ErrWrongCode.because("code_wrong")
	}
	if _, err := r.mend(ctx, payer.ID, func(author journal.Author, s stay.Stay) error { return r.redeem(author, s, found) }); err != nil {
		return 0, err
	}
	// The code shows which car is there, as well as a read would.
	if now := r.shown.Load(); payer.Exit == nil && state.Car.Stay != payer.ID && now.Turn == state.Turn {
		return 0, r.Command(ctx, r.wiring.ID, lane.Identify{Plate: payer.Plate, Turn: &state.Turn, By: r.authorFor(ctx).By})
	}
	return 0, r.Command(ctx, r.wiring.ID, lane.Look{})
}

// redeem frees the car whatever its fee has become, unless it went away and parked on. The money then only counts towards the fee.
func (r *runner) redeem(author journal.Author, s stay.Stay, found paycodes.Finding) error {
	lot, t := r.Policy(), found.Ticket
	if slices.Contains(s.Redeemed, t.Reference()) {
		return ErrWrongCode.because("code_used")
	}
	paid := lot.Payment(s, t.Reference(), fact.PayCode, t.Amount, author.Clock.Wall)
	if found.Age > payWithin+lot.LeaveWithin {
		paid.LeaveBy = fact.NoLeave
	}
	if err := r.keep(author, draft{stay: s.ID, plate: s.Plate, body: paid}); err != nil {
		return fmt.Errorf("record a pay code: %w", err)
	}
	r.Log.Info("pay code accepted", "lane", r.wiring.ID, "stay", s.ID, "amount", t.Currency.Format(t.Amount))
	return nil
}
