package shift_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/wire"
)

var (
	staffed = gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", `staff = [{name = "Ana", pin_hash = "$2a$04$`+strings.Repeat("a", 53)+`"}]`))))

	ana, bo, boss = as("Ana", config.Attendant), as("Bo", config.Attendant), as("Sam", config.Supervisor)
)

func as(name string, role config.StaffRole) context.Context {
	return staff.With(context.Background(), staff.Person{Name: name, Role: role})
}

type booth struct {
	*gatetest.Core
	*shift.Desk
}

func start(t *testing.T, dir string) booth {
	core := gatetest.Start(t, dir)
	return booth{core, &shift.Desk{Gate: "north", Journal: core.Journal, Clock: core.Clock, Policy: func() *policy.Policy { return staffed }}}
}

func (b booth) take(gate, by string, method fact.Method, amount money.Amount) {
	paid := fact.Paid{Reference: ids.New().String(), Method: method, Amount: amount, Currency: "CNY", LeaveBy: time.Now()}
	b.Core.Journal.Keep(gatetest.Must(journal.Author{Gate: gate, By: by, Clock: b.Core.Clock.Now()}.Fact(ids.New(), paid, fact.Personal{})))
}

func refused[T any](t *testing.T, want error) func(T, error) {
	return func(_ T, err error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func (b booth) listed(ctx context.Context) (rows []string) {
	for _, r := range gatetest.Must(b.Past(ctx, nil)).Reports {
		rows = append(rows, fmt.Sprintf("%s/%s %d", r.OpenedBy, r.ClosedBy, r.Taken))
	}
	return rows
}

func TestAShiftIsCountedBlindAndOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		b := start(t, dir)
		b.take("north", "Bo", fact.Cash, 100)
		refused[duty.Heading](t, shift.ErrNotYours)(b.Open(t.Context(), 0))
		refused[duty.Heading](t, shift.ErrAmount)(b.Open(ana, -1))
		var taps sync.WaitGroup
		for range 4 {
			taps.Go(func() { gatetest.Must(b.Open(ana, 20000)) })
		}
		taps.Wait()
		id := gatetest.Must(b.Current()).ID
		refused[duty.Heading](t, shift.ErrAlreadyOpen)(b.Open(bo, 20000))
		b.take("north", "Ana", fact.Cash, 500)
		b.take("south", "Cy", fact.Cash, 7)
		b.take("north", "", fact.StationCash, 7)

		// The power fails, and the clock comes back a year early.
		gatetest.Check(t, b.Stop())
		b = start(t, dir)
		b.Skip(-365 * 24 * time.Hour)
		b.take("north", "Bo", fact.Cash, 1000)
		refused[duty.Report](t, shift.ErrNotCounted)(b.Report(boss, id))
		expect(t, b.listed(boss), []string{"/ 100"})
		refused[duty.Report](t, shift.ErrNotYours)(b.Close(bo, id, 0))

		b.Spoil(func() error { return syscall.ENOSPC })
		b.take("north", "Ana", fact.Cash, 500)
		refused[duty.Report](t, syscall.ENOSPC)(b.Close(ana, id, 1))
		refused[duty.Report](t, shift.ErrNotCounted)(b.Report(ana, id))
		b.Spoil(nil)

		report := gatetest.Must(b.Close(boss, id, 21900))
		expect(t, *report.Count, duty.Count{Expected: 22000, Counted: 21900, Difference: -100})
		expect(t, report.Takings, []duty.Takings{{By: "Ana", Payments: 2, Taken: 1000}, {By: "Bo", Payments: 1, Taken: 1000}})
		expect(t, gatetest.Must(b.Close(boss, id, 21900)), report)
		refused[duty.Report](t, shift.ErrCounted)(b.Close(ana, id, 22000))
		b.take("north", "Ana", fact.Cash, 300)
		expect(t, gatetest.Must(b.Report(ana, id)), report)

		expect(t, b.listed(boss), []string{"/ 300", "Ana/Sam 2000", "/ 100"})
		expect(t, b.listed(ana), []string{"Ana/Sam 2000"})
		expect(t, b.listed(bo), nil)
		expect(t, b.listed(t.Context()), nil)
		expect(t, gatetest.Must(b.Report(boss, uuid.Nil)).Taken, 100)
		refused[duty.Report](t, shift.ErrUnknown)(b.Report(boss, ids.New()))
		refused[duty.Report](t, shift.ErrUnknown)(b.Close(boss, uuid.Nil, 0))
	})
}

func TestPagesOfReportsLeaveNoneOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := start(t, t.TempDir())
		var want, got []money.Amount
		for float := range money.Amount(25) {
			gatetest.Must(b.Close(ana, gatetest.Must(b.Open(ana, float)).ID, 0))
			want = append(want, 24-float)
		}
		first := gatetest.Must(b.Past(ana, nil))
		second := gatetest.Must(b.Past(ana, first.Next))
		for _, r := range append(first.Reports, second.Reports...) {
			got = append(got, r.Float)
		}
		expect(t, got, want)
		expect(t, second.Next, nil)
	})
}

func TestARefilledStoreHasItsOldShiftsAndSpoilsNoNewOne(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		old := start(t, t.TempDir())
		old.Skip(-time.Hour)
		id := gatetest.Must(old.Open(ana, 0)).ID
		old.take("north", "Ana", fact.Cash, 500)
		want := gatetest.Must(old.Close(ana, id, 500))
		records, to, err := old.Store.After(wire.Position{}, 1<<20)
		gatetest.Check(t, err)
		refill := store.Batch{Cloud: &to}
		for _, record := range records {
			refill.Facts = append(refill.Facts, gatetest.Must(fact.Decode(record)))
		}

		prompt, late := start(t, t.TempDir()), start(t, t.TempDir())
		since := gatetest.Must(late.Open(bo, 0)).ID
		gatetest.Check(t, errors.Join(prompt.Core.Journal.Write(refill), late.Core.Journal.Write(refill)))
		expect(t, gatetest.Must(prompt.Report(ana, id)), want)
		expect(t, gatetest.Must(late.Close(bo, since, 0)).Taken, 0)
	})
}
