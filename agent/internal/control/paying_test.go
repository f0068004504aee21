package control_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// quoted is the whole of the 10.00 that A1 owes, by a quote made now.
func (g *gate) quoted() control.StationPayment {
	quote := control.Quote{Stay: g.car.ID, Total: 1000, Expires: g.Clock.Now().Wall.Add(stay.Freeze)}
	return control.StationPayment{Quote: quote, Reference: "station:lobby:1", Method: fact.StationCash, Amount: 1000}
}

func TestAQuoteHoldsWhileTheDriverPays(t *testing.T) {
	// The quote is made 5 minutes before the fee rises to 15.00.
	for name, test := range map[string]struct {
		after   time.Duration
		amounts []money.Amount
		leave   time.Duration
		due     money.Amount
	}{
		"at once":                  {0, []money.Amount{1000}, 15 * time.Minute, 0},
		"into the next hour":       {9 * time.Minute, []money.Amount{1000}, 15 * time.Minute, 0},
		"in two parts":             {9 * time.Minute, []money.Amount{400, 600}, 15 * time.Minute, 0},
		"reported a little late":   {20 * time.Minute, []money.Amount{1000}, 5 * time.Minute, 0},
		"reported far too late":    {30 * time.Minute, []money.Amount{1000}, -5 * time.Minute, 500},
		"late, but enough for now": {30 * time.Minute, []money.Amount{1500}, 15 * time.Minute, 0},
		"short":                    {0, []money.Amount{400}, 0, 600},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, g *gate) {
				g.Skip(25 * time.Minute)
				payment, paid := g.quoted(), money.Amount(0)
				g.Skip(test.after)
				var s stay.Stay
				for i, amount := range test.amounts {
					payment.Reference, payment.Amount, paid = fmt.Sprint("station:lobby:", i), amount, paid+amount
					s = gatetest.Must(g.lanes.TakePayment(payment))
				}
				now := g.Clock.Now().Wall
				var leave time.Duration
				if !s.LeaveBy.IsZero() {
					leave = s.LeaveBy.Sub(now)
				}
				if due := s.Due(now); s.Paid != paid || due != test.due || leave != test.leave {
					t.Errorf("it has paid %d, owes %d and has %v to leave", s.Paid, due, leave)
				}
			})
		})
	}
}

func TestAStationsPaymentOnABadDiskFreesItsCarAndIsAskedForAgain(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.read(exit, "A1")
		g.expect(exit, verdict.Unpaid, lane.Down, 0)
		g.Spoil(func() error { return syscall.ENOSPC })
		for range 2 {
			if _, err := g.lanes.TakePayment(g.quoted()); !errors.Is(err, control.ErrNotStored) {
				t.Fatalf("the station was told %v", err)
			}
		}
		g.expect(exit, verdict.Paid, lane.Lifted, 1)
		g.Spoil(nil)
		time.Sleep(2 * time.Second)
		if s := gatetest.Must(g.lanes.TakePayment(g.quoted())); s.Paid != 1000 {
			t.Errorf("it has paid %d", s.Paid)
		}
	})
}

func TestMoneyForAStayThatHasNotArrivedIsKeptForIt(t *testing.T) {
	run(t, func(_ *testing.T, g *gate) {
		other, payment := gatetest.NewVisit("ZTE907"), g.quoted()
		payment.Stay = other.ID
		gatetest.Must(g.lanes.TakePayment(payment))
		g.Journal.Keep(other.Entered(time.Now().Add(-90 * time.Minute)))
		g.read(exit, "ZTE907")
		g.expect(exit, verdict.Paid, lane.Lifted, 1)
	})
}

func TestAQuotaHoldsAgainstManyAtOnceAndStartsAfresh(t *testing.T) {
	runWith(t, gatetest.GateFile, `validation = [{ id = "cafe", percent = 50, quota = 3, per = "day" }]`, func(t *testing.T, g *gate) {
		var given atomic.Int32
		var asking sync.WaitGroup
		for i := range 8 {
			visit := gatetest.NewVisit(plate.Plate(fmt.Sprint("B", i)))
			g.Journal.Keep(visit.Entered(time.Now()))
			asking.Go(func() {
				if _, err := g.lanes.Validate(t.Context(), visit.ID, "cafe"); err == nil {
					given.Add(1)
				} else if !errors.Is(err, control.ErrRefused) {
					t.Error(err)
				}
			})
		}
		if asking.Wait(); given.Load() != 3 || g.urgent.Load() != 3 {
			t.Errorf("%d were given, and %d hastened", given.Load(), g.urgent.Load())
		}
		// The test begins at 08:00 in the lot, so its day ends in 16 hours.
		g.Skip(16*time.Hour - time.Second)
		if _, err := g.lanes.Validate(t.Context(), g.car.ID, "cafe"); !errors.Is(err, control.ErrRefused) {
			t.Errorf("just before midnight: %v", err)
		}
		g.Skip(time.Second)
		if s := gatetest.Must(g.lanes.Validate(t.Context(), g.car.ID, "cafe")); s.Due != 18*250 {
			t.Errorf("it owes %d", s.Due)
		}
	})
}

func TestFreeTimeIsNotSpentOnAFlatFee(t *testing.T) {
	runWith(t, gatetest.GateFile, `validation = [{ id = "cinema", time = "3h", quota = 1 }]`, func(t *testing.T, g *gate) {
		flat := gatetest.NewVisit("ZTE907")
		g.Journal.Keep(flat.Fact(time.Now(), fact.Entered{Lane: "out", Currency: "CNY", Flat: new(money.Amount(3000))}))
		if _, err := g.lanes.Validate(t.Context(), flat.ID, "cinema"); !errors.Is(err, control.ErrRefused) {
			t.Errorf("got %v", err)
		}
		if s := gatetest.Must(g.lanes.Validate(t.Context(), g.car.ID, "cinema")); s.Due != 0 {
			t.Errorf("the next car owes %d", s.Due)
		}
	})
}
