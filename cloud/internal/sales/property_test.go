package sales_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// market is a crowd of buyers at two processes, and an operator. It notes only what they are told.
type market struct {
	*shop
	other *shop
	dice  *rand.Rand
	slots []uuid.UUID

	mu sync.Mutex
	// made are the bookings that holds gave, sent the notices by their ids, and confirmed the bookings that a notice was honoured for.
	made      []bays.Booking
	sent      map[string]money.Amount
	confirmed map[uuid.UUID]bays.Booking
	cancelled []uuid.UUID
	reached   *sync.Map
}

func TestNoBayIsSoldTwiceAndTheMoneyAddsUp(t *testing.T) {
	t.Parallel()
	// Who wins a race is not seeded, so only the runs together are sure to reach every outcome.
	var reached sync.Map
	t.Cleanup(func() {
		for _, outcome := range []string{"held", "taken", "paid", "bays_gone", "booking_cancelled"} {
			if _, found := reached.Load(outcome); !found {
				t.Errorf("nothing came to %q", outcome)
			}
		}
	})
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onEach(t, func(_ *testing.T, s *shop) {
				m := &market{
					shop: s, other: s.replica(), dice: rand.New(rand.NewPCG(seed, 8)), slots: []uuid.UUID{s.slot.ID},
					sent: map[string]money.Amount{}, confirmed: map[uuid.UUID]bays.Booking{}, reached: &reached,
				}
				for range 60 {
					m.crowd()
					m.checkBays()
					m.operate()
				}
				m.checkBays()
				m.checkMoney()
			})
		})
	}
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

func (m *market) recent() []bays.Booking { return m.made[max(len(m.made)-12, 0):] }

// crowd has several buyers act at once. The seed fixes what they try, and not who wins.
func (m *market) crowd() {
	var buyers sync.WaitGroup
	made := slices.Clone(m.recent())
	for range 6 {
		dice, at := rand.New(rand.NewPCG(m.dice.Uint64(), 0)), pick(m.dice, []*shop{m.shop, m.other})
		buyers.Go(func() {
			switch roll := dice.IntN(10); {
			case roll < 6 || len(made) == 0:
				m.tryToHold(at, dice)
			case roll < 9:
				m.pay(at, pick(dice, made), dice)
			default:
				if _, err := at.Release(m.t.Context(), pick(dice, made).ID); err != nil {
					m.t.Error(err)
				}
			}
		})
	}
	buyers.Wait()
}

func (m *market) tryToHold(at *shop, dice *rand.Rand) {
	slot, err := at.Slot(m.t.Context(), pick(dice, m.slots[max(len(m.slots)-3, 0):]))
	if err != nil {
		m.t.Error(err)
		return
	}
	// Most buyers want bays that the slot sells, whether or not those are free.
	drawn, careless := slices.Collect(slot.Layout.Bays()), dice.IntN(8) == 0
	var names []string
	for _, n := range dice.Perm(len(drawn)) {
		if careless || slot.Sells(drawn[n]) {
			names = append(names, drawn[n].Name)
		}
	}
	names = names[:min(len(names), 1+dice.IntN(2))]
	b, err := at.Hold(m.t.Context(), sales.Request{Slot: slot.ID, Picks: picks(names...), Client: fmt.Sprint(dice.IntN(3))})
	m.mu.Lock()
	defer m.mu.Unlock()
	switch reason := bays.ReasonOf(err); {
	case err == nil:
		m.made = append(m.made, b)
		m.reached.Store("held", true)
	case reason == "":
		m.t.Error(err)
	default:
		m.reached.Store(string(reason), true)
	}
}

// pay is mostly right, or a repeat. Otherwise it is another payment, of too little, too much or just enough.
func (m *market) pay(at *shop, b bays.Booking, dice *rand.Rand) {
	n := noticeFor(b)
	if dice.IntN(4) == 0 {
		n.ID, n.Amount = fmt.Sprint("odd-", dice.Uint64()), b.Amount+money.Amount(dice.IntN(3)-1)
	}
	receipt, err := at.Ledger.Settle(m.t.Context(), n)
	if err != nil {
		m.t.Error(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent[n.ID] = n.Amount
	m.reached.Store(string(receipt.Exception), true)
	if receipt.Honoured {
		m.confirmed[b.ID] = b
		m.reached.Store("paid", true)
	}
}

func (m *market) operate() {
	t, dice := m.t, m.dice
	var err error
	switch m.pass(time.Second); dice.IntN(12) {
	case 0, 1, 2, 3:
		m.pass(holdFor / 2)
	case 4, 5:
		if len(m.made) > 0 {
			id := pick(dice, m.recent()).ID
			m.cancelled = append(m.cancelled, id)
			_, err = m.CancelBooking(t.Context(), id)
			delete(m.confirmed, id)
		}
	case 6:
		layout := bays.Grid(2, 3+dice.IntN(2))
		layout.Rows[dice.IntN(2)].Cells[dice.IntN(3)].Kind = bays.Large
		m.draw(layout)
		m.checkUndisturbed()
	case 7, 8:
		terms, start := match, match.Start.Add(time.Duration(dice.IntN(4))*2*time.Hour)
		terms.Start, terms.End, terms.Prices = start, start.Add(4*time.Hour), bays.Prices{pick(dice, []bays.Kind{bays.Standard, bays.Large}): 700}
		var slot bays.Slot
		if slot, err = m.Schedule(t.Context(), "arena", "east", terms); err == nil {
			m.slots = append(m.slots, slot.ID)
		}
	case 9:
		if len(m.slots) > 1 {
			id := m.slots[0]
			_, err = m.CancelSlot(t.Context(), id)
			m.slots = m.slots[1:]
			for _, b := range m.made {
				if b.Slot == id {
					delete(m.confirmed, b.ID)
				}
			}
		}
	case 10:
		m.endRefunds(orders.Succeeded)
	case 11:
		if m.upset != nil {
			m.upset(dice.Int())
		}
	}
	if bays.ReasonOf(err) == "" {
		must(t, err)
	}
	must(t, m.other.Tend(t.Context()))
}

func (m *market) checkBays() {
	for _, a := range m.confirmed {
		if slices.Contains(m.cancelled, a.ID) {
			m.t.Fatalf("a payment was honoured for a booking that had been cancelled: %+v", a)
		}
		for _, b := range m.confirmed {
			shared := slices.ContainsFunc(a.Names(), func(name string) bool { return slices.Contains(b.Names(), name) })
			if a.ID != b.ID && shared && a.Start.Before(b.End) && b.Start.Before(a.End) {
				m.t.Fatalf("two buyers were told that they have one bay:\n%+v\n%+v", a, b)
			}
		}
	}
}

func (m *market) checkUndisturbed() {
	for _, b := range m.confirmed {
		slot := got(m.Slot(m.t.Context(), b.Slot))(m.t)
		for _, sold := range b.Bays {
			drawn, _ := slot.Layout.Bay(sold.Bay)
			want(m.t, "the kind of the sold bay "+sold.Bay, drawn.Kind, sold.Kind)
		}
	}
}

// checkMoney finds every unit that was sent: it bought bays, has gone back, or is listed for a person.
func (m *market) checkMoney() {
	t := m.t
	m.endRefunds(orders.Succeeded)
	var sent, bought, refunded, listed money.Amount
	var passes []string
	for _, amount := range m.sent {
		sent += amount
	}
	for _, b := range m.confirmed {
		bought += b.Amount
		for _, name := range b.Names() {
			passes = append(passes, name+" CAR"+name)
		}
	}
	for _, r := range got(m.Ledger.Refunds(t.Context(), orders.Succeeded, all))(t) {
		refunded += r.Amount
	}
	for _, e := range got(m.Ledger.Exceptions(t.Context(), ledger.ExceptionOpen, all))(t) {
		if listed += e.ToRefund; e.Exception == orders.BaysGone || e.Exception == orders.BookingCancelled {
			t.Errorf("%s was not refunded", e.ID)
		}
	}
	want(t, "bought, refunded and listed", bought+refunded+listed, sent)
	m.wantBooks(fmt.Sprintf("charged %d, paid %d, overpaid %d, refunded %d, tax %d", bought, sent-refunded, listed, refunded, bought/5))
	want(t, "charged for bays", m.sums().BaysCharged, bought)
	var taken money.Amount
	takings, _, err := m.Ledger.Takings(t.Context(), "arena", fact.Online, ledger.Stretch{Limit: all.Limit})
	must(t, err)
	for _, taking := range takings {
		if taking.Booking.State == bays.Confirmed {
			taken += taking.Booking.Amount
		}
	}
	want(t, "among the lot's payments", taken, bought)
	want(t, "the passes", m.passes(), slices.Sorted(slices.Values(passes)))
}
