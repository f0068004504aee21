package control

import (
	"context"
	"errors"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Hold keeps a lane open until a time or, if that is zero, ends its hold. Lanes that share an arm are held together.
func (c *Control) Hold(ctx context.Context, laneID string, hold lane.Hold) (err error) {
	r := c.runner(laneID)
	if r == nil {
		return ErrNoLane
	}
	if !hold.Until.IsZero() {
		if r.holder() == nil {
			return ErrRefused.because("cannot_hold")
		}
		if hold.Reason, err = Reason(hold.Reason); err != nil {
			return err
		}
		if err := c.checkAhead(hold.Until); err != nil {
			return err
		}
	}
	if err = c.Command(ctx, laneID, hold); r.opposite != nil {
		err = errors.Join(err, c.Command(ctx, r.opposite.wiring.ID, hold))
	}
	return err
}

// holder is nil for a board that can only pulse.
func (r *runner) holder() drivers.Holder {
	holder, _ := r.Boards[r.wiring.Open.Board].(drivers.Holder)
	return holder
}

func (r *runner) resumeHold() {
	last, err := r.Journal.Store.LastHold(r.wiring.ID)
	if err != nil {
		r.Log.Error("cannot tell whether the lane was held open", "lane", r.wiring.ID, "error", err)
	}
	if held, was := last.Body.(fact.Held); was && r.holder() != nil {
		_ = r.handle(lane.Resume{Hold: lane.Hold{Until: held.Until, By: last.Personal.By, Reason: last.Personal.Note}, Since: last.At})
	}
}

// closeContact never pulses a lane that is held, since the pulse's end would let the arm fall.
func (r *runner) closeContact(ctx context.Context) error {
	if !r.state.Holding {
		return r.Boards[r.wiring.Open.Board].Pulse(ctx, r.wiring.Open)
	}
	r.contactHeld = true
	return r.holder().Hold(ctx, r.wiring.Open, true)
}

// releaseContact is tried at every step after a hold, until the board has taken it. The board's alarm stands meanwhile.
func (r *runner) releaseContact() {
	if r.contactHeld && !r.state.Holding {
		ctx, cancel := context.WithTimeout(context.Background(), pulseLimit)
		defer cancel()
		r.contactHeld = r.holder().Hold(ctx, r.wiring.Open, false) != nil
	}
}
