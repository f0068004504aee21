package ledger_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/sync/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// got takes the result of a call that must succeed: got(f())(t).
func got[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func want[T any](t *testing.T, what string, have, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, have, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
}

const hourly = "[[tariff]]\nsteps = [{ every = '1h', price = '5.00' }]"

var (
	north     = ledger.Gate{ID: "north", Lot: "central"}
	acme      = ledger.ProviderName("acme")
	firstPage = ledger.Page{Limit: 100}
)

// books is a ledger with the lot "central" and its gate "north". Its clock moves only when a test moves it.
type books struct {
	*ledger.Ledger
	t       *testing.T
	options ledger.Options
	now     time.Time
	central *policy.Policy
}

func newBooks(t *testing.T) *books {
	t.Parallel()
	b := &books{t: t, options: emptyDatabase(t), now: time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)}
	b.options.Now = func() time.Time { return b.now }
	b.Ledger = got(ledger.Open(t.Context(), b.options))(t)
	t.Cleanup(func() { must(t, b.Close()) })
	b.central = b.lotFile("central", 1, hourly)
	must(t, b.PutLot(t.Context(), b.central))
	must(t, b.Register(t.Context(), north))
	b.deliver(b.fact(uuid.Nil, "", fact.Tariff{Rules: b.central.Rules}))
	return b
}

func (b *books) reopen() {
	must(b.t, b.Close())
	b.Ledger = got(ledger.Open(b.t.Context(), b.options))(b.t)
}

func (b *books) pass(d time.Duration) { b.now = b.now.Add(d) }

func (b *books) lotFile(id string, version int, rest string) *policy.Policy {
	text := fmt.Appendf(nil, "lot = %q\nversion = %d\ncurrency = 'CNY'\ntime_zone = 'UTC'\nleave_within = '15m'\n%s", id, version, rest)
	return got(policy.ParseAny("lot.toml", text))(b.t)
}

func (b *books) factIn(lot string, stay uuid.UUID, p plate.Plate, body fact.Body) fact.Fact {
	return got(fact.New(fact.Header{ID: ids.New(), Lot: lot, Stay: stay, At: b.now, Gate: north.ID}, body, fact.Personal{Plate: p}))(b.t)
}

func (b *books) fact(stay uuid.UUID, p plate.Plate, body fact.Body) fact.Fact {
	return b.factIn(north.Lot, stay, p, body)
}

func (b *books) entry(p plate.Plate) fact.Fact {
	return b.fact(ids.New(), p, fact.Entered{Lane: "in", Tariff: b.central.Hash, Currency: "CNY"})
}

func (b *books) deliver(facts ...fact.Fact) {
	b.t.Helper()
	var records []wire.Record
	for _, f := range facts {
		records = append(records, f.Record())
	}
	must(b.t, b.Feed(north).Accept(b.t.Context(), records, nil))
}

// park lets a car in, and a minute pass.
func (b *books) park(p plate.Plate) uuid.UUID {
	entry := b.entry(p)
	b.deliver(entry)
	b.pass(time.Minute)
	return entry.Stay
}

func (b *books) stay(id uuid.UUID) ledger.Stay { return got(b.Stay(b.t.Context(), id))(b.t) }

func (b *books) order(stay uuid.UUID) orders.Order {
	b.t.Helper()
	return got(b.OrderFor(b.t.Context(), stay))(b.t)
}

func noticeFor(o orders.Order) orders.Notice {
	return orders.Notice{ID: "pay-" + o.ID, Order: o.ID, Amount: o.Amount, Currency: o.Currency}
}

func (b *books) settle(n orders.Notice) ledger.Receipt {
	b.t.Helper()
	return got(b.Settle(b.t.Context(), n))(b.t)
}

// exceptions lists them from the newest, each with whether it is refundable.
func (b *books) exceptions() (list []string) {
	for _, e := range got(b.Exceptions(b.t.Context(), ledger.ExceptionOpen, firstPage))(b.t) {
		list = append(list, fmt.Sprint(e.Exception, " ", e.Refundable))
	}
	return list
}

// parkAtMall sets the provider "acme" up with its lot "mall", and lets a car in there.
func (b *books) parkAtMall() uuid.UUID {
	got(b.PutDestination(b.t.Context(), ledger.Destination{Name: acme, URL: "https://acme.invalid"}))(b.t)
	must(b.t, b.PutLot(b.t.Context(), b.lotFile("mall", 1, "provider = 'acme'")))
	entry := b.factIn("mall", ids.New(), "AB123", fact.Entered{Currency: "CNY", Provider: "acme", ProviderStay: "v1"})
	must(b.t, b.Report(b.t.Context(), entry))
	return entry.Stay
}

var mallFee = tariff.Quote{Amount: 700, Currency: "CNY"}

func (b *books) orderAtMall(stay uuid.UUID) orders.Order {
	draft := got(b.Draft(b.t.Context(), b.stay(stay), mallFee))(b.t)
	return got(b.Activate(b.t.Context(), draft, "theirs-"+draft.ID))(b.t)
}

func (b *books) owed(to ledger.Name) []ledger.Delivery {
	return got(b.Owed(b.t.Context(), to, 0, 100))(b.t)
}
