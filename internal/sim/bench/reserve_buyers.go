package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	// A buyer wants up to mostWanted bays, and starts from any of the bestBays that are free and nearest the front.
	mostWanted, bestBays = 4, 50
	// These are shares of the holds. The late pay up to lateBy after their hold's end.
	walkAway, payLate = 0.10, 0.05
	lateBy            = time.Second
	// longestSale allows for a busy machine, where each trip to PostgreSQL waits its turn for a core.
	longestSale = 3 * patience
)

// sale is a crowd of buyers, and what they have been told.
type sale struct {
	// slots are the paths of their pages.
	slots []string
	// midway is called once, when half of the bays are sold.
	midway func()
	// took runs from the first request until the last buyer has found nothing free.
	took time.Duration

	mu               sync.Mutex
	times            samples
	held, late, sold int
	// paid has what each payment was answered with.
	paid []rig.Booking
}

func (s *sale) attempts() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.times)
}

// run sends the buyers to the replicas by turns. Each slot gets some by way of each.
func (s *sale) run(ctx context.Context, urls ...string) error {
	ctx, cancel := context.WithTimeout(ctx, longestSale)
	defer cancel()
	crowd, buying := errgroup.WithContext(ctx)
	var stragglers errgroup.Group
	began := time.Now()
	for n := range buyers {
		b := &buyer{
			Buyer: rig.Buyer{URL: urls[n/len(s.slots)%len(urls)], Address: fmt.Sprintf("192.0.2.%d", n+1)}, sale: s, number: n, dice: rand.New(rand.NewPCG(1, uint64(n))),
			later: func(pay func(context.Context) error) { stragglers.Go(func() error { return pay(ctx) }) },
		}
		crowd.Go(func() error { return b.shop(buying) })
	}
	err := crowd.Wait()
	s.took = time.Since(began)
	return errors.Join(err, stragglers.Wait())
}

type buyer struct {
	rig.Buyer
	sale         *sale
	number, cars int
	dice         *rand.Rand
	// later runs a payment while the buyer goes on.
	later func(func(context.Context) error)
}

// shop buys with no pause, and reads the map before each attempt. It ends when no slot shows a free bay.
func (b *buyer) shop(ctx context.Context) error {
	for at, full := b.number, 0; full < len(b.sale.slots); {
		slot := b.sale.slots[at%len(b.sale.slots)]
		m, err := b.Map(ctx, slot)
		if err != nil {
			return err
		}
		if m.Free == 0 {
			at, full = at+1, full+1
			continue
		}
		full = 0
		if err := b.attempt(ctx, slot, b.choose(m)); err != nil {
			return err
		}
	}
	return nil
}

func (b *buyer) choose(m rig.BayMap) (picks []rig.Pick) {
	skip, wanted := b.dice.IntN(min(m.Free, bestBays)), 1+b.dice.IntN(mostWanted)
	for r, row := range m.Rows {
		for c, status := range row {
			if status != 'f' {
				continue
			}
			if skip--; skip < 0 && len(picks) < wanted {
				b.cars++
				picks = append(picks, rig.Pick{Bay: fmt.Sprintf("%c%d", 'A'+r, c+1), Plate: string(scattered("R", b.cars*buyers+b.number))})
			}
		}
	}
	return picks
}

// refused is an answer that a buyer in a crowd expects.
func refused(err error, reasons ...string) bool {
	answer, is := errors.AsType[*rig.StatusError](err)
	return is && answer.Status == http.StatusConflict && slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(answer.Body, reason) })
}

func (b *buyer) attempt(ctx context.Context, slot string, picks []rig.Pick) error {
	began := time.Now()
	booking, err := b.Hold(ctx, slot, picks...)
	ends := time.Now().Add(time.Duration(booking.LeftMS) * time.Millisecond)
	b.sale.noteAttempt(time.Since(began), err == nil)
	if refused(err, `"taken"`, `"too_many_holds"`) {
		return nil
	}
	habit := b.dice.Float64()
	if err != nil || habit < walkAway {
		return err
	}
	checkout, err := b.CheckOut(ctx, booking)
	switch {
	case refused(err, "can no longer be paid"):
		return nil // The machine is so slow that the hold has lapsed.
	case err != nil:
		return err
	case habit >= walkAway+payLate:
		return b.pay(ctx, checkout, ends)
	}
	due := ends.Add(time.Duration(b.dice.Int64N(int64(lateBy))))
	b.later(func(ctx context.Context) error {
		rig.Pause(ctx, time.Until(due))
		return b.pay(ctx, checkout, ends)
	})
	return nil
}

func (b *buyer) pay(ctx context.Context, checkout string, holdEnds time.Time) error {
	late := time.Now().After(holdEnds)
	told, err := b.Pay(ctx, checkout)
	if err == nil && b.sale.notePayment(told, late) {
		b.sale.midway()
	}
	return err
}

func (s *sale) noteAttempt(took time.Duration, held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.times = append(s.times, took); held {
		s.held++
	}
}

// notePayment reports whether this was the one that took the sales past half.
func (s *sale) notePayment(told rig.Booking, late bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.sold
	if s.paid = append(s.paid, told); told.State == confirmed {
		s.sold += len(told.Bays)
	}
	if late || told.State != confirmed {
		s.late++
	}
	return before < baysOnSale/2 && s.sold >= baysOnSale/2
}
