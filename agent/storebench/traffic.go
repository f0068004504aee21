package storebench

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

const (
	gateID  = "north"
	lotFile = `lot = "central"
version = %d
currency = "CNY"
time_zone = "UTC"
[[tariff]]
steps = [{ every = "1h", price = "%d.00" }]
`
	fee = 500
	// One car in so many does each of these.
	neverLeaves, neverPays, isRefused, isValidated = 200, 1000, 100, 10
)

// traffic makes up a lot's days, the same each time. Every lane has loops, and prices and passes change each month.
type traffic struct {
	carsPerDay, days int
	dice             *rand.Rand
	today            time.Time
	lot              *policy.Policy
	facts            []fact.Fact
	err              error
}

func newTraffic(carsPerDay int) *traffic {
	return &traffic{carsPerDay: carsPerDay, dice: rand.New(rand.NewPCG(1, 1)), today: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// nextDay returns its facts in the order of their times.
func (t *traffic) nextDay() ([]fact.Fact, error) {
	if t.facts = nil; t.days%30 == 0 {
		if t.lot, t.err = policy.Parse("the lot file", fmt.Appendf(nil, lotFile, t.days+1, 5+t.days/30)); t.err != nil {
			return nil, t.err
		}
		t.add(uuid.Nil, t.today, fact.Tariff{Rules: t.lot.Rules}, fact.Personal{})
		t.renewPasses()
	}
	for _, opens := range []time.Time{t.today.Add(6 * time.Hour), t.today.Add(14 * time.Hour)} {
		shift := t.add(uuid.Nil, opens, fact.ShiftOpened{Currency: t.lot.Money()}, fact.Personal{By: "attendant"})
		t.add(uuid.Nil, opens.Add(8*time.Hour-time.Minute), fact.ShiftClosed{Shift: shift}, fact.Personal{By: "attendant"})
	}
	for range t.carsPerDay {
		t.visit(t.today.Add(6*time.Hour + time.Duration(t.dice.Int64N(int64(12*time.Hour)))))
	}
	t.today, t.days = t.today.Add(day), t.days+1
	slices.SortStableFunc(t.facts, func(a, b fact.Fact) int { return a.At.Compare(b.At) })
	return t.facts, t.err
}

func (t *traffic) renewPasses() {
	for n := range t.carsPerDay / 2 {
		holder := fmt.Sprintf("M%06d", n)
		terms := pass.Terms{
			ID: uuid.NewSHA1(uuid.Nil, []byte(holder)), Revision: int64(t.days + 1), Spaces: 1,
			Periods: []pass.Span{{From: t.today, Until: t.today.Add(31 * day)}},
		}
		t.add(uuid.Nil, t.today, fact.Pass{Terms: terms}, fact.Personal{Plates: []plate.Plate{plate.Plate(holder)}, Holder: holder})
	}
}

func (t *traffic) visit(at time.Time) {
	stay, car := t.newID(at), fact.Personal{Plate: plate.Plate(fmt.Sprintf("A%06d", t.dice.IntN(1_000_000)))}
	if t.dice.IntN(isRefused) == 0 {
		t.add(uuid.Nil, at, fact.Refused{Lane: "in", Reason: fact.ReasonPassback}, car)
	}
	then := func(after time.Duration, body fact.Body) uuid.UUID {
		at = at.Add(after)
		return t.add(stay, at, body, car)
	}
	entry := then(0, fact.Entered{Lane: "in", Tariff: t.lot.Hash, Currency: t.lot.Money(), Watched: true, StaleAfter: t.lot.StaleAfter})
	if then(3*time.Second, fact.Passed{Lane: "in", Of: entry}); t.dice.IntN(neverLeaves) == 0 {
		return
	}
	if t.dice.IntN(isValidated) == 0 {
		then(time.Minute, fact.Validated{Offer: "shop", Name: "The shop", Time: time.Hour})
	}
	at = at.Add(time.Duration(t.dice.Int64N(int64(4 * time.Hour))))
	method := []fact.Method{fact.Cash, fact.StationCard, fact.Online}[t.dice.IntN(3)]
	if method == fact.Cash {
		then(0, fact.Waiting{Lane: "out", Due: fee})
	}
	exit := fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: fee, Watched: true}
	if t.dice.IntN(neverPays) > 0 {
		exit.Reason = fact.ReasonPaid
		then(20*time.Second, fact.Paid{Reference: t.newID(at).String(), Method: method, Amount: fee, Currency: t.lot.Money(), LeaveBy: at.Add(15 * time.Minute)})
	}
	left := then(time.Second, exit)
	then(3*time.Second, fact.Passed{Lane: "out", Of: left})
}

// newID begins with the simulated time, as a real one would, since the order of keys decides how full pages are.
func (t *traffic) newID(at time.Time) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixMilli())<<16|0x7000)
	binary.BigEndian.PutUint64(id[8:], t.dice.Uint64())
	return id
}

func (t *traffic) add(stay uuid.UUID, at time.Time, body fact.Body, who fact.Personal) uuid.UUID {
	f, err := fact.New(fact.Header{ID: t.newID(at), Lot: t.lot.ID, Stay: stay, At: at, Gate: gateID, ClockTrusted: true}, body, who)
	t.facts, t.err = append(t.facts, f), errors.Join(t.err, err)
	return f.ID
}
