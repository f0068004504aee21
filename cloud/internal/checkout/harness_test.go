package checkout_test

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/checkout/platform"
	"github.com/boomgate/boomgate/cloud/internal/checkout/stripe"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	simplatform "github.com/boomgate/boomgate/internal/sim/platform"
	simstripe "github.com/boomgate/boomgate/internal/sim/stripe"
	"github.com/boomgate/boomgate/internal/sim/till"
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
	return func(t *testing.T) T { t.Helper(); must(t, err); return value }
}

func want[T any](t *testing.T, what string, have, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, have, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// fails takes the result of a call that must fail: fails(f())(t, kind). A nil kind is any error.
func fails[T any](_ T, err error) func(*testing.T, error) {
	return func(t *testing.T, kind error) {
		t.Helper()
		if err == nil || kind != nil && !errors.Is(err, kind) {
			t.Fatalf("got %v, want the error %v", err, kind)
		}
	}
}

// bank is a checkout.System with its simulator.
type bank struct {
	checkout.System
	*till.Till
	settings config.Checkout
	notices  func() [][]byte
}

// settingsOf reads the table that a simulator writes.
func settingsOf(t *testing.T, table func(dir string) (string, error)) config.Checkout {
	dir := t.TempDir()
	return got(config.ParseCloud(filepath.Join(dir, "cloud.toml"), []byte(got(table(dir))(t))))(t).Checkout
}

func startStripe(t *testing.T) (bank, *simstripe.Stripe) {
	sim := simstripe.Start()
	t.Cleanup(sim.Close)
	settings := settingsOf(t, sim.Table)
	return bank{got(stripe.New(settings))(t), sim.Till, settings, sim.Notices}, sim
}

func startPlatform(t *testing.T) bank {
	sim := simplatform.Start()
	t.Cleanup(sim.Close)
	settings := settingsOf(t, sim.Table)
	return bank{got(platform.New(settings))(t), sim.Till, settings, sim.Notices}
}

// eachBank runs a test against every payment system.
func eachBank(t *testing.T, test func(*testing.T, bank)) {
	t.Parallel()
	t.Run("stripe", func(t *testing.T) {
		t.Parallel()
		b, _ := startStripe(t)
		test(t, b)
	})
	t.Run("platform", func(t *testing.T) {
		t.Parallel()
		test(t, startPlatform(t))
	})
}

var trip = checkout.Trip{ReturnURL: "https://pay.invalid/back?a=1&b=2", Language: "zh-CN", Title: "停车 <AB1>"}

// shop is a Service over a ledger with one lot, at 5.00 CNY an hour. All run by the bank's clock.
type shop struct {
	*checkout.Service
	t    *testing.T
	bank bank
	lot  *policy.Policy
}

var north = ledger.Gate{ID: "north", Lot: "central"}

func newShop(t *testing.T, b bank) *shop {
	l := got(ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir(), Now: b.Now}))(t)
	t.Cleanup(func() { must(t, l.Close()) })
	const lotFile = `lot = "central"
version = 1
currency = "CNY"
time_zone = "UTC"
tariff = [{ steps = [{ every = "1h", price = "5.00" }] }]`
	s := &shop{t: t, bank: b, lot: got(policy.Parse("lot.toml", []byte(lotFile)))(t)}
	s.open(l)
	got(l.Publish(t.Context(), ledger.Edit{File: s.lot}))(t)
	must(t, l.Register(t.Context(), north))
	s.deliver(uuid.Nil, fact.Tariff{Rules: s.lot.Rules})
	return s
}

func eachShop(t *testing.T, test func(*testing.T, *shop)) {
	eachBank(t, func(t *testing.T, b bank) { test(t, newShop(t, b)) })
}

// open makes a Service that knows only what the ledger holds.
func (s *shop) open(l *ledger.Ledger) {
	log := slog.New(slog.NewTextHandler(s.t.Output(), nil))
	s.Service = checkout.New(checkout.Options{
		Settings: s.bank.settings, System: s.bank.System, Ledger: l, Intake: intake.New(l, log, prometheus.NewRegistry()),
		Alarms: alarm.NewSet(func(alarm.Alarm, bool) {}), Log: log, Now: s.bank.Now,
	})
}

func (s *shop) restart() { s.open(s.Ledger) }

func (s *shop) deliver(stay uuid.UUID, body fact.Body) {
	header := fact.Header{ID: ids.New(), Lot: north.Lot, Stay: stay, At: s.Now(), Gate: north.ID}
	must(s.t, s.Ledger.Feed(north).Accept(s.t.Context(), []wire.Record{got(fact.New(header, body, fact.Personal{Plate: "AB123"}))(s.t).Record()}, nil))
}

// begin lets a car in, and sends its driver to pay a minute later.
func (s *shop) begin() (order orders.Order, page string) {
	stay := ids.New()
	s.deliver(stay, fact.Entered{Lane: "in", Tariff: s.lot.Hash, Currency: "CNY"})
	s.bank.Advance(time.Minute)
	order = got(s.Ledger.OrderFor(s.t.Context(), stay))(s.t)
	return order, got(s.Begin(s.t.Context(), order, trip))(s.t)
}

// paid returns an order whose payment the ledger has, and the payment's id.
func (s *shop) paid() (orders.Order, string) {
	order, page := s.begin()
	got(till.Pay(s.t.Context(), page))(s.t)
	must(s.t, s.Refresh(s.t.Context(), order.ID))
	return order, got(s.Ledger.Order(s.t.Context(), order.ID))(s.t).PaidBy
}

func (s *shop) stay(o orders.Order) ledger.Stay {
	return got(s.Ledger.Stay(s.t.Context(), o.Stay))(s.t)
}

func (s *shop) takeCash(o orders.Order) {
	s.deliver(o.Stay, s.lot.Payment(s.stay(o).Stay, "cash:1", fact.Cash, o.Amount, s.Now()))
}

// after lets time pass, and then runs a round.
func (s *shop) after(d time.Duration) {
	s.t.Helper()
	s.bank.Advance(d)
	must(s.t, s.Round(s.t.Context()))
}

// hear passes on the bank's notices as its kind are taken in.
func (s *shop) hear() {
	s.t.Helper()
	for _, body := range s.bank.notices() {
		if _, tells := s.System.(checkout.Teller); tells {
			must(s.t, s.Hear(s.t.Context(), body, simstripe.Sign(body, simstripe.WebhookSecret, time.Now())))
		} else {
			got(s.Intake.Take(s.t.Context(), body))(s.t)
		}
	}
}

func (s *shop) exceptions() (list []string) {
	for _, e := range got(s.Ledger.Exceptions(s.t.Context(), ledger.ExceptionOpen, ledger.Page{Limit: 10}))(s.t) {
		list = append(list, fmt.Sprint(e.Exception, " ", e.ToRefund))
	}
	return list
}

func (s *shop) wantAlarms(wanted ...string) {
	s.t.Helper()
	var standing []string
	for _, a := range s.Alarms.List() {
		standing = append(standing, string(a.Code)+"/"+a.Subject)
	}
	want(s.t, "alarms", standing, wanted)
}
