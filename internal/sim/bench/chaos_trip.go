package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	// tripWithin is far longer than any recovery. A car that needs more is stranded.
	tripWithin = 90 * time.Second
	// retryEvery paces a driver whose phone or cashier got no answer.
	retryEvery = 100 * time.Millisecond
	// arriveWithin mixes a wave's entries with its payments and exits.
	arriveWithin = 300 * time.Millisecond
)

// trip is what one driver means to do, and then what the driver saw.
type trip struct {
	witness
	arrives     time.Duration
	entry, exit int
	// cash is paid at the booth of entry. Otherwise the driver pays online, and the notice comes so many times.
	cash    bool
	notices int
}

func planTrips(random *rand.Rand, n int) []*trip {
	const letters = "ACEFHKLMNPRTUWXY34679"
	trips := make([]*trip, n)
	for i := range trips {
		text := make([]byte, 9)
		for j := range text {
			text[j] = letters[random.IntN(len(letters))]
		}
		trips[i] = &trip{
			witness: witness{Plate: string(text)}, arrives: time.Duration(random.Int64N(int64(arriveWithin))),
			entry: random.IntN(len(chaosGates)), exit: random.IntN(len(chaosGates)), cash: random.IntN(3) == 0, notices: 1 + random.IntN(2),
		}
	}
	return trips
}

func anyStranded(trips []*trip) bool {
	return slices.ContainsFunc(trips, func(t *trip) bool { return t.Left == place{} })
}

// drive takes a car in, through paying and out, and calls stepped after each of those.
func (s *chaosSite) drive(ctx context.Context, t *trip, stepped func()) {
	ctx, cancel := context.WithTimeout(ctx, tripWithin)
	defer cancel()
	in, out := &s.booths[t.entry].in, &s.booths[t.exit].out
	if !rig.Pause(ctx, t.arrives) || !in.pass(ctx, t.Plate) {
		return
	}
	t.Entered = in.place
	stepped()
	pay := s.payOnline
	if t.cash {
		pay = s.payCash
	}
	if t.Trouble = pay(ctx, t); t.Trouble != nil {
		return
	}
	stepped()
	if out.pass(ctx, t.Plate) {
		t.Left = out.place
		stepped()
	}
}

// insist tries until it succeeds. If ctx ends first, it returns the last failure before that.
func insist[T any](ctx context.Context, try func() (T, error)) (got T, last error) {
	for {
		got, err := try()
		if err == nil {
			return got, nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if !rig.Pause(ctx, retryEvery) {
			return got, last
		}
	}
}

func firstStay(stays []stay.Summary, err error) (stay.Summary, error) {
	if len(stays) == 0 {
		return stay.Summary{}, errors.Join(errors.New("its stay is not found"), err)
	}
	return stays[0], nil
}

func (s *chaosSite) payOnline(ctx context.Context, t *trip) error {
	order, err := insist(ctx, func() (rig.Order, error) {
		cloud := s.cloud.Load()
		found, err := firstStay(cloud.Stays(ctx, chaosLot.Name(), t.Plate))
		if err != nil {
			return rig.Order{}, err
		}
		return cloud.Order(ctx, found.ID)
	})
	if err != nil {
		return err
	}
	// The money is gone from here on, whatever becomes of the notice.
	t.Paid = order.Amount
	notice := order.Paid().JSON()
	for i := 0; i < t.notices && err == nil; i++ {
		_, err = insist(ctx, func() (rig.Receipt, error) { return s.cloud.Load().Notify(ctx, notice) })
	}
	return err
}

func (s *chaosSite) payCash(ctx context.Context, t *trip) error {
	gate := &s.booths[t.entry].gate
	found, err := insist(ctx, func() (stay.Summary, error) { return firstStay(gate.Load().Stays(ctx, t.Plate)) })
	if err != nil {
		return err
	}
	t.Paid = found.Due
	_, err = insist(ctx, func() (rig.Nothing, error) { return rig.Nothing{}, tapCash(ctx, gate.Load().URL, found, t.Paid) })
	return err
}

// tapCash takes a refusal for the booth's word that an earlier tap, which went unanswered, had counted. The audit checks that.
func tapCash(ctx context.Context, booth string, of stay.Summary, amount money.Amount) error {
	route := fmt.Sprintf("%s/api/v1/stays/%s/cash", booth, of.ID)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, route, bytes.NewReader(fmt.Appendf(nil, `{"amount":%d}`, amount)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	_, err = rig.Send[rig.Nothing](request)
	if refusal, is := errors.AsType[*rig.StatusError](err); is && refusal.Status == http.StatusConflict {
		return nil
	}
	return err
}
