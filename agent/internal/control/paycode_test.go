package control_test

import (
	"context"
	"errors"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/handover"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/verdict"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/sync/wire"
)

type keypad chan drivers.CodeEvents

func (k keypad) Run(ctx context.Context, events drivers.CodeEvents) {
	k <- events
	<-ctx.Done()
}

// outage is a gate that has its key and is offline, with A1 at the exit owing 10.00.
type outage struct {
	*gate
	lot    *policy.Policy
	dir    string
	keypad drivers.CodeEvents
	stop   func()
	// key is the cloud's, which follows holder.
	key    paycode.Key
	holder atomic.Value
}

func inOutage(t *testing.T, whenOffline string, test func(*testing.T, *outage)) {
	lot := gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", "pay_url = 'https://pay.example'\nwhen_offline = '"+whenOffline+"'"))))
	synctest.Test(t, func(t *testing.T) {
		o := &outage{gate: &gate{t: t, Core: gatetest.Start(t, t.TempDir()), car: gatetest.NewVisit("A1")}, lot: lot, dir: t.TempDir()}
		o.Journal.Keep(gatetest.Tariff(time.Now()), o.car.Entered(time.Now().Add(-115*time.Minute)))
		o.enroll("first")
		o.start()
		defer func() { o.stop() }()
		o.fetchKey()
		o.offline.Store(true)
		o.read(exit, "A1")
		test(t, o)
	})
}

func (o *outage) enroll(holder pki.Fingerprint) {
	o.holder.Store(holder)
	o.key = paycode.KeyOf([]byte("secret"), "central", "north", string(holder))
}

func (o *outage) identity() pki.Fingerprint { return o.holder.Load().(pki.Fingerprint) }

func (o *outage) fetchKey() {
	o.t.Helper()
	ask := o.lanes.Codes.Ask(true)
	if ask == nil {
		o.t.Fatal("the gate does not ask for its key")
	}
	o.lanes.Codes.Take(wire.Key{Sealed: gatetest.Must(handover.Seal(ask.PublicKey, wire.KeyPurpose("north"), o.key[:]))})
}

func (o *outage) start() {
	in, out, keys := make(gatetest.Camera), make(gatetest.Camera), make(keypad)
	board := gatetest.Board{Events: make(chan drivers.BoardEvents), OnPulse: func(_ context.Context, line int) error {
		o.pulses[line].Add(1)
		return nil
	}}
	o.lanes = control.New(control.Options{
		Gate: gatetest.Must(config.ParseGate("gate.toml", []byte(gatetest.GateFile))), Codes: paycodes.Open(o.dir, "north", o.identity, o.Log),
		CodeReaders: map[string]map[string]drivers.CodeReader{"out": {"keypad": keys}}, Boards: map[string]drivers.Board{"board": board},
		Cameras: map[string]drivers.Camera{"in": in, "out": out}, Pictures: evidence.New(o.t.TempDir(), 1<<20, func(error) {}),
		Policy: func() *policy.Policy { return o.lot }, Cloud: o.gate, Metrics: control.NewMetrics(),
		Journal: o.Journal, Clock: o.Clock, Alarms: o.Alarms, Log: o.Log, Landed: &o.Landed, Shown: &o.Shown,
	})
	ctx, cancel := context.WithCancel(o.t.Context())
	var running sync.WaitGroup
	running.Go(func() { o.lanes.Run(ctx) })
	running.Go(func() { o.lanes.Codes.Run(ctx) })
	o.stop = func() { cancel(); running.Wait() }
	o.cameras, o.board, o.keypad = [2]drivers.CameraEvents{<-in, <-out}, <-board.Events, <-keys
}

func (o *outage) restart() {
	o.stop()
	o.start()
}

// buy plays the phone and the cloud.
func (o *outage) buy(amount money.Amount) string {
	o.t.Helper()
	synctest.Wait()
	ticket, err := o.key.Open("north", path.Base(o.lanes.ShowTicket("out")))
	if err != nil || ticket.Amount != amount {
		o.t.Fatalf("the ticket is %v (%v), want one for %d", ticket, err, amount)
	}
	return o.key.Code(ticket).Spaced()
}

func (o *outage) typed(code string, want error, saying string) {
	o.t.Helper()
	if err := o.lanes.TakeCode(o.t.Context(), "out", code); !errors.Is(err, want) || err != nil && !strings.Contains(err.Error(), saying) {
		o.t.Fatalf("got %v, want %v: %s", err, want, saying)
	}
}

func (o *outage) expectMoney(paid, due money.Amount) {
	o.t.Helper()
	if s := o.Journal.Listed(o.car.ID).Summary(o.Clock.Now().Wall); s.Paid != paid || s.Due != due {
		o.t.Fatalf("it has paid %d and owes %d, want %d and %d", s.Paid, s.Due, paid, due)
	}
}

func TestAPayCodeOpensOnceAndOnlyForItsCar(t *testing.T) {
	inOutage(t, "hold", func(t *testing.T, o *outage) {
		code := o.buy(1000)
		o.Journal.Keep(gatetest.NewVisit("ZZ999").Entered(time.Now().Add(-115 * time.Minute)))
		gatetest.Check(t, o.lanes.Command(t.Context(), "out", lane.Identify{Plate: "ZZ999"}))
		o.typed(code, control.ErrWrongCode, "not the one for this car")
		gatetest.Check(t, o.lanes.Command(t.Context(), "out", lane.Identify{Plate: "A1"}))
		o.typed("1234", control.ErrWrongCode, "8 digits")
		o.typed(code, nil, "")
		o.expect(exit, verdict.Paid, lane.Lifted, 1)
		o.restart()
		o.typed(code, control.ErrWrongCode, "used already")
		o.expect(exit, "", lane.Down, 1)
		o.expectMoney(1000, 0)
	})
}

func TestARisenFeeARestartAndAWrongClockHoldNoCarThatHasItsCode(t *testing.T) {
	for name, befall := range map[string]func(*outage){
		"the fee rises": func(o *outage) {
			o.board.Input(0, true)
			time.Sleep(11 * time.Minute)
			o.buy(1500)
		},
		"the lane forgets the car":   func(*outage) { time.Sleep(12 * time.Minute) },
		"a restart":                  (*outage).restart,
		"a restart into a later day": func(o *outage) { o.stop(); o.Skip(72 * time.Hour); o.start() },
		"the disk fails":             func(o *outage) { o.Spoil(func() error { return errors.New("it is full") }) },
	} {
		t.Run(name, func(t *testing.T) {
			inOutage(t, "hold", func(_ *testing.T, o *outage) {
				code := o.buy(1000)
				befall(o)
				o.keypad.Entered(code)
				o.expect(exit, verdict.Paid, lane.Lifted, 1)
				o.expectMoney(1000, 0)
			})
		})
	}
}

func TestTheCodeOfACarThatParkedOnOnlyCountsTowardsItsFee(t *testing.T) {
	inOutage(t, "hold", func(_ *testing.T, o *outage) {
		code := o.buy(1000)
		time.Sleep(31 * time.Minute)
		o.restart()
		o.read(exit, "A1")
		o.buy(1500)
		o.typed(code, nil, "")
		o.expect(exit, verdict.Unpaid, lane.Down, 0)
		o.typed(o.buy(500), nil, "")
		o.expect(exit, verdict.Paid, lane.Lifted, 1)
		o.expectMoney(1500, 0)
	})
}

func TestGuessesAreLimitedAcrossARestartAndDelayAPaidCarOnlyBriefly(t *testing.T) {
	inOutage(t, "hold", func(t *testing.T, o *outage) {
		code := o.buy(1000)
		for range 5 {
			o.typed("00000000", control.ErrWrongCode, "not the one")
			o.keypad.Entered("00000000")
		}
		if synctest.Wait(); !o.lanes.Echo("out").Refused {
			t.Fatal("the display does not say that the code was refused")
		}
		o.restart()
		o.typed(code, control.ErrTooSoon, "10 s")
		for range 100 {
			o.keypad.Entered("11111111")
		}
		o.keypad.Entered(code)
		time.Sleep(paycodes.GuessEvery - time.Millisecond)
		o.expect(exit, "", lane.Down, 0)
		time.Sleep(time.Millisecond)
		o.expect(exit, verdict.Paid, lane.Lifted, 1)
	})
}

func TestAKeypadsGuessesCostTheBoothNothing(t *testing.T) {
	inOutage(t, "hold", func(_ *testing.T, o *outage) {
		code := o.buy(1000)
		for range 20 {
			o.keypad.Entered("00000000")
		}
		o.typed(code, nil, "")
		o.expect(exit, verdict.Paid, lane.Lifted, 1)
	})
}

func TestAReleaseDoesNotWaitForAPaymentAndTheCodeSettlesItsDebt(t *testing.T) {
	inOutage(t, "release", func(t *testing.T, o *outage) {
		code := o.buy(1000)
		time.Sleep(21 * time.Second)
		o.expect(exit, verdict.Released, lane.Lifted, 1)
		if o.expectMoney(0, 1000); o.buy(1000) != code {
			t.Fatal("the released car is shown another ticket")
		}
		o.typed(code, nil, "")
		o.expect(exit, verdict.Released, lane.Lifted, 1)
		o.expectMoney(1000, 0)
	})
}

func TestAGateEnrolledAgainShowsNoTicketUntilItHasItsNewKey(t *testing.T) {
	for name, notice := range map[string]func(*outage){
		"while it runs":       func(*outage) { time.Sleep(6 * time.Second) },
		"while it is stopped": func(o *outage) { o.restart(); o.read(exit, "A1") },
	} {
		t.Run(name, func(t *testing.T) {
			inOutage(t, "hold", func(t *testing.T, o *outage) {
				bought, copied, next := o.buy(1000), o.key, gatetest.NewVisit("ZZ999")
				o.enroll("second")
				notice(o)
				o.expect(exit, verdict.Unpaid, lane.Down, 0)
				if ticket := o.lanes.ShowTicket("out"); ticket != "" {
					t.Fatalf("it shows %s, which the cloud would refuse", ticket)
				}
				o.typed(bought, nil, "")
				o.expect(exit, verdict.Paid, lane.Lifted, 1)

				o.Journal.Keep(next.Entered(time.Now().Add(-115 * time.Minute)))
				o.read(exit, "ZZ999")
				o.expect(exit, verdict.Unpaid, lane.Down, 1)
				unshown := paycode.Ticket{Gate: "north", Stay: next.ID, Amount: 1000, Currency: o.Journal.Listed(next.ID).Currency}
				o.typed(string(copied.Code(unshown)), control.ErrWrongCode, "not the one")
				o.fetchKey()
				o.restart()
				o.read(exit, "ZZ999")
				o.buy(1000)
				o.typed(string(o.key.Code(unshown)), nil, "")
				o.expect(exit, verdict.Paid, lane.Lifted, 2)
			})
		})
	}
}

func TestALostCertificateCostsNoPayCodes(t *testing.T) {
	inOutage(t, "hold", func(_ *testing.T, o *outage) {
		o.holder.Store(pki.Fingerprint(""))
		o.restart()
		o.read(exit, "A1")
		o.typed(o.buy(1000), nil, "")
		o.expect(exit, verdict.Paid, lane.Lifted, 1)
	})
}
