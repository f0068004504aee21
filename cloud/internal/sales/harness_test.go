package sales_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/redisholds"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/policy"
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
	if diff := gocmp.Diff(wanted, have, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantRefusal(t *testing.T, err error, reason bays.Reason) {
	t.Helper()
	if bays.ReasonOf(err) != reason {
		t.Fatalf("got %v, want a refusal as %s", err, reason)
	}
}

// backEnd is where a shop keeps things.
type backEnd struct {
	database ledger.Options
	// copyOf copies a database that is closed.
	copyOf   func(ledger.Options) ledger.Options
	redisURL string
	// upset kills Redis, and may start an empty one, as a number picks. It is nil where there is none.
	upset func(pick int)
}

func onSQLite(t *testing.T) backEnd {
	return backEnd{database: ledger.Options{Dir: t.TempDir()}, copyOf: func(from ledger.Options) ledger.Options {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(from.Dir)))
		return ledger.Options{Dir: dir}
	}}
}

// onEach runs a test on every back end.
func onEach(t *testing.T, test func(*testing.T, *shop)) {
	t.Parallel()
	for name, start := range backEnds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newShop(t, start(t)))
		})
	}
}

const (
	lotFile = `lot = "arena"
version = %d
currency = "CNY"
time_zone = "UTC"
[[tariff]]
steps = [{ every = "1h", price = "5.00" }]
[tax]
percent = 25
included = true
%s`
	price   = 1000
	holdFor = 15 * time.Minute
)

var (
	opening  = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	match    = bays.Terms{Name: "Final", Start: opening.Add(10 * time.Hour), End: opening.Add(14 * time.Hour), Prices: bays.Prices{bays.Standard: price}}
	north    = ledger.Gate{ID: "north", Lot: "arena"}
	refunder = ledger.Refunder{Driver: "platform", Source: "till"}
	all      = ledger.Page{Limit: 10_000}
)

// shop sells the bays A1 to B4 of the zone "east" for one slot. Its clock moves only when a test moves it.
type shop struct {
	*sales.Service
	backEnd
	t        *testing.T
	elapsed  *atomic.Int64
	registry *prometheus.Registry
	lot      *policy.Policy
	slot     bays.Slot
	// lag passes each time that the ledger reads the clock.
	lag time.Duration
}

func newShop(t *testing.T, on backEnd) *shop {
	s := &shop{backEnd: on, t: t, elapsed: new(atomic.Int64)}
	s.open()
	t.Cleanup(s.close)
	s.publish("")
	must(t, s.Ledger.Register(t.Context(), north))
	s.draw(bays.Grid(2, 4))
	s.slot = got(s.Schedule(t.Context(), "arena", "east", match))(t)
	return s
}

func (s *shop) open() {
	s.database.Now, s.registry = s.ledgersNow, prometheus.NewRegistry()
	options := sales.Options{
		Ledger: got(ledger.Open(s.t.Context(), s.database))(s.t), Refunder: refunder, Now: s.now, Metrics: s.registry, Log: slog.New(slog.DiscardHandler),
	}
	if s.redisURL != "" {
		options.Redis = got(redisholds.Open(s.redisURL, s.now))(s.t)
	}
	if s.Service = sales.New(options); s.Redis != nil {
		s.WaitForRedis(time.Minute)
	}
}

func (s *shop) close() {
	must(s.t, s.Ledger.Close())
	if s.Redis != nil {
		must(s.t, s.Redis.Close())
	}
}

func (s *shop) restart() {
	s.close()
	s.open()
}

// replica is another process's service. Where the ledger is a file, the two share its handle, but not their maps.
func (s *shop) replica() *shop {
	other := *s
	if s.database.URL != "" {
		other.open()
		s.t.Cleanup(other.close)
		return &other
	}
	options := s.Options
	options.Alarms, options.Metrics = nil, nil
	other.Service = sales.New(options)
	return &other
}

func (s *shop) now() time.Time       { return opening.Add(time.Duration(s.elapsed.Load())) }
func (s *shop) pass(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *shop) ledgersNow() time.Time {
	s.pass(s.lag)
	return s.now()
}

// publish gives the lot a new file, with some more lines.
func (s *shop) publish(more string) {
	version := cmp.Or(s.lot, &policy.Policy{}).Version + 1
	s.lot = got(policy.ParseAny("lot.toml", fmt.Appendf(nil, lotFile, version, more)))(s.t)
	got(s.Ledger.Publish(s.t.Context(), ledger.Edit{File: s.lot}))(s.t)
	s.pass(time.Second)
}

func (s *shop) draw(layout bays.Layout) {
	s.t.Helper()
	got(s.PutZone(s.t.Context(), bays.Zone{Lot: "arena", ID: "east", Name: "East", Layout: layout}))(s.t)
}

// picks gives the bay A1 the plate CARA1, and so on.
func picks(names ...string) (all []bays.Pick) {
	for _, name := range names {
		all = append(all, bays.Pick{Bay: name, Plate: "CAR" + name})
	}
	return all
}

func (s *shop) try(names ...string) (bays.Booking, error) {
	return s.Hold(s.t.Context(), sales.Request{Slot: s.slot.ID, Picks: picks(names...)})
}

func (s *shop) hold(names ...string) bays.Booking {
	s.t.Helper()
	return got(s.try(names...))(s.t)
}

func noticeFor(b bays.Booking) orders.Notice {
	return orders.Notice{ID: "pay-" + b.Order, Order: b.Order, Amount: b.Amount, Currency: b.Currency, Source: refunder.Source}
}

func (s *shop) settle(n orders.Notice) ledger.Receipt {
	s.t.Helper()
	return got(s.Ledger.Settle(s.t.Context(), n))(s.t)
}

func (s *shop) buy(names ...string) bays.Booking {
	s.t.Helper()
	b := s.hold(names...)
	want(s.t, "the receipt", s.settle(noticeFor(b)), ledger.Receipt{Honoured: true})
	return s.reread(b)
}

func (s *shop) reread(b bays.Booking) bays.Booking {
	s.t.Helper()
	return got(s.Booking(s.t.Context(), b.ID))(s.t)
}

func (s *shop) wantMap(rows string) {
	s.t.Helper()
	want(s.t, "the map", strings.Join(got(s.FreshMap(s.t.Context(), s.slot.ID))(s.t).Rows, " "), rows)
}

// feed is all that the gate is sent.
func (s *shop) feed() []wire.Record {
	records, _, err := s.Ledger.Feed(north).After(s.t.Context(), wire.Position{}, 1<<24)
	must(s.t, err)
	return records
}

// passes lists those in force at the gate, each as a bay and its plate.
func (s *shop) passes() (list []string) {
	var states []pass.Bay
	for _, record := range s.feed() {
		f := got(fact.Decode(record))(s.t)
		if booked, is := f.Body.(fact.Booked); is {
			states = append(states, booked.With(f.Personal))
		}
	}
	for _, p := range pass.InForce(states) {
		if p.Withdrawn.IsZero() {
			list = append(list, p.Name+" "+string(p.Plate))
		}
	}
	slices.Sort(list)
	return list
}

// endRefunds plays the checkout: it ends the pending refunds in a state, and returns how many there were.
func (s *shop) endRefunds(state orders.RefundState) int {
	s.t.Helper()
	must(s.t, s.Tend(s.t.Context()))
	pending := got(s.Ledger.Refunds(s.t.Context(), orders.Pending, all))(s.t)
	for _, r := range pending {
		got(s.Ledger.RecordOutcome(s.t.Context(), r.ID, orders.Outcome{State: state, TheirID: "re-" + r.ID}))(s.t)
	}
	return len(pending)
}

// exceptions lists the open ones, each with what there is to refund.
func (s *shop) exceptions() (list []string) {
	for _, e := range got(s.Ledger.Exceptions(s.t.Context(), ledger.ExceptionOpen, all))(s.t) {
		list = append(list, fmt.Sprint(e.Exception, " ", int64(e.ToRefund)))
	}
	return list
}

// sums are the books' totals, with the money of unknown orders. They must balance.
func (s *shop) sums() (sums books.Sums) {
	s.t.Helper()
	q := books.Query{From: "2026-03-01", To: "2026-03-31", By: books.ByMonth}
	for _, row := range got(s.Ledger.Books(s.t.Context(), []*policy.Policy{s.lot, policy.None()}, q))(s.t).Rows {
		if row.Currency == "CNY" {
			sums.Add(row.Sums, 1)
		}
	}
	want(s.t, "the balance", sums.Paid+sums.Discounted+sums.Waived+sums.Owed-sums.Overpaid, sums.Charged)
	return sums
}

func (s *shop) wantBooks(wanted string) {
	s.t.Helper()
	b := s.sums()
	want(s.t, "the books", fmt.Sprintf("charged %d, paid %d, overpaid %d, refunded %d, tax %d", b.Charged, b.Paid, b.Overpaid, b.Refunded, b.Tax), wanted)
}

// onto changes any slot to these terms.
func onto(terms bays.Terms) func(bays.Slot) (bays.Terms, error) {
	return func(bays.Slot) (bays.Terms, error) { return terms, nil }
}
