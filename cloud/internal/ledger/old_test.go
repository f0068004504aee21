package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/sync/wire"
)

// seeding gives the kind and the plate of each fact that a new gate is sent, in batches of one.
func (b *books) seeding() (sent []string) {
	for at := (wire.Position{}); ; {
		records, to := b.after(at, 1)
		if to == at {
			return sent
		}
		for _, record := range records {
			f := got(fact.Decode(record))(b.t)
			sent = append(sent, fmt.Sprint(f.Body.Kind(), " ", f.Personal.Plate))
		}
		at = to
	}
}

func TestBatchesToAGateLeaveOutStaysClosedOver30DaysAgo(t *testing.T) {
	b := newBooks(t)
	run := func(d time.Duration) { must(t, b.Age(t.Context(), d)) }
	gone, owing, late := b.park("GONE1"), b.park("OWING1"), b.park("LATE1")
	b.park("INSIDE1")
	b.deliver(b.fact(gone, "GONE1", fact.Exited{}), b.fact(owing, "OWING1", fact.Exited{Charged: 500}), b.fact(uuid.Nil, "BANNED1", fact.Refused{}))
	run(0)
	b.pass(5 * 365 * 24 * time.Hour)
	run(retention.History - time.Minute)
	want(t, "facts sent a minute early, whatever the date", len(b.seeding()), 8)

	b.deliver(b.fact(late, "LATE1", fact.Exited{}))
	run(time.Minute)
	want(t, "after 30 days", b.seeding(), []string{"tariff ", "entered OWING1", "entered LATE1", "entered INSIDE1", "exited OWING1", "exited LATE1"})
	whole, _ := b.after(wire.Position{}, 1<<20)
	want(t, "the same in one batch", len(whole), 6)
	run(retention.Abandoned)
	want(t, "after 400 more", b.seeding(), []string{"tariff ", "entered OWING1", "exited OWING1"})
}

func TestTheCloudRepairsAStayThatAGateHoldsDifferently(t *testing.T) {
	b := newBooks(t)
	entry := b.entry("AB123")
	exit := b.fact(entry.Stay, "AB123", fact.Exited{})
	b.deliver(entry, exit)
	differing := func(stay uuid.UUID, held ...uuid.UUID) []wire.Record {
		return got(b.Feed(north).Differing(t.Context(), wire.DigestOf(stay, held)))(t)
	}
	want(t, "for a gate with the entry alone", differing(entry.Stay, entry.ID), []wire.Record{entry.Record(), exit.Record()})
	want(t, "for one with both", differing(entry.Stay, exit.ID, entry.ID), nil)
	want(t, "for a stay that only the gate has", differing(ids.New(), ids.New()), nil)
	want(t, "for another lot's", differing(b.parkAtMall()), nil)
	want(t, "for facts of no stay", differing(uuid.Nil), nil)
}

// tangle is traffic in which facts bear on each other in every way that a batch reads ahead for.
func (b *books) tangle(dice *rand.Rand, key fact.Key, foreign uuid.UUID) (facts []fact.Fact) {
	sealed := func(body fact.Body, who fact.Personal) fact.Fact {
		header := fact.Header{ID: key.Reserve(ids.New()), Lot: north.Lot, At: b.now}
		return got(key.Seal(got(fact.New(header, body, who))(b.t)))(b.t)
	}
	for range 120 {
		p := plate.Plate(fmt.Sprint("CAR", dice.IntN(40)))
		entry := b.entry(p)
		b.pass(time.Hour)
		paid := b.fact(entry.Stay, p, fact.Paid{Reference: ids.New().String(), Method: fact.Cash, Amount: 500, Currency: "CNY", LeaveBy: b.now})
		exit := b.fact(entry.Stay, p, fact.Exited{Reason: fact.ReasonPaid, Charged: 500})
		visit := []fact.Fact{entry, paid, exit}
		switch dice.IntN(10) {
		case 0:
			visit = []fact.Fact{entry, b.fact(ids.New(), p, fact.Exited{NoEntry: true})}
		case 1:
			visit = append(visit, sealed(fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{entry.Stay}}, fact.Personal{}))
		case 2:
			terms := pass.Terms{ID: ids.New(), Revision: 1, Spaces: 1, Periods: []pass.Span{{From: pass.Dawn, Until: pass.Forever}}}
			visit = append(visit, sealed(fact.Pass{Terms: terms}, fact.Personal{Plates: []plate.Plate{p}}))
		case 3:
			visit = append(visit, paid, b.fact(foreign, p, fact.Exited{}))
		case 5:
			terms := pass.BayTerms{Booking: ids.New(), Name: "B7", Revision: 1, Span: pass.Span{From: b.now.Add(-time.Hour), Until: b.now.Add(time.Hour)}}
			visit = append(visit, sealed(fact.Booked{BayTerms: terms}, fact.Personal{Plate: p}))
		case 4:
			visit = append(visit, b.fact(entry.Stay, p, fact.Validated{Offer: "shop", Amount: 200}))
		}
		for _, f := range visit {
			facts = slices.Insert(facts, max(0, len(facts)-dice.IntN(8)), f)
		}
	}
	return facts
}

func TestABatchComesToTheSameAsItsFactsOneByOne(t *testing.T) {
	t.Parallel()
	var facts []fact.Fact
	var key []byte
	foreign := ids.New()
	outcome := func(size int) (rows []string) {
		b := &books{t: t, now: time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC), options: emptyDatabase(t)}
		b.options.Now = func() time.Time { return time.Date(2026, 4, 1, 8, 0, 0, 0, time.UTC) }
		b.Ledger = got(ledger.Open(t.Context(), b.options))(t)
		defer func() { must(t, b.Close()) }()
		b.central = b.lotFile("central", 1, hourly)
		if facts == nil {
			must(t, b.DB().QueryRow(`SELECT value FROM settings WHERE name = 'seal'`).Scan(&key))
			facts = append([]fact.Fact{b.fact(uuid.Nil, "", fact.Tariff{Rules: b.central.Rules})}, b.tangle(rand.New(rand.NewPCG(1, 2)), key, foreign)...)
		}
		got(b.DB().Exec(`UPDATE settings SET value = $1 WHERE name = 'seal'`, key))(t)
		got(b.DB().Exec(`INSERT INTO stays VALUES ($1, 'mall', '', 'inside', 0, '', $2, 0, 0, 0)`, foreign.String(), []byte("{}")))(t)
		b.reopen()
		must(t, b.PutLot(t.Context(), b.central))
		must(t, b.Register(t.Context(), north))
		for batch := range slices.Chunk(facts, size) {
			b.deliver(batch...)
		}
		for _, query := range []string{
			`SELECT n, stay, delivered_by, length(record) FROM facts ORDER BY n`, `SELECT id, plate, state, began, owed, paid, length(folded) FROM stays ORDER BY id`,
			`SELECT * FROM payments ORDER BY stay, n`, `SELECT * FROM days ORDER BY day`, `SELECT reason FROM set_aside`,
		} {
			rows = append(rows, b.cells(query)...)
		}
		if own := b.cells(`SELECT n FROM facts WHERE delivered_by = ''`); len(own) < 20 {
			t.Fatalf("the cloud joined and rebilled with only %d facts", len(own))
		}
		return rows
	}
	singly := outcome(1)
	for _, size := range []int{9, 40, 1000} {
		want(t, fmt.Sprint("the tables after batches of ", size), outcome(size), singly)
	}
}
