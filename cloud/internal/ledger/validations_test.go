package ledger_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func TestAQuotaHoldsUnderARushAndStartsAfreshEachDay(t *testing.T) {
	b := newBooks(t)
	shop := b.withOffers()
	var cars []uuid.UUID
	for n := range 6 {
		cars = append(cars, b.park(plate.Plate(fmt.Sprint("AB", n))))
	}
	first := got(b.Validate(t.Context(), shop, cars[0]))(t)
	want(t, "given twice", got(b.Validate(t.Context(), shop, cars[0]))(t).Due(b.now), first.Due(b.now))
	want(t, "due", first.Due(b.now), 200)

	var rush sync.WaitGroup
	var given atomic.Int32
	for _, car := range cars[1:5] {
		rush.Go(func() {
			if errorOf(b.Validate(t.Context(), shop, car)) == nil {
				given.Add(1)
			}
		})
	}
	rush.Wait()
	want(t, "given in the rush", given.Load(), 1)
	wantError(t, errorOf(b.Validate(t.Context(), shop, cars[5])), ledger.ErrQuotaSpent)

	b.deliver(b.fact(cars[5], "AB5", shop.Offer.Validated))
	want(t, "used, with one from an offline gate", got(b.Usage(t.Context(), shop))(t).Used, 3)
	b.pass(16 * time.Hour)
	want(t, "used the next day", got(b.Usage(t.Context(), shop))(t).Used, 0)
}

func TestOnlyACarInsideTheShopsLotIsValidated(t *testing.T) {
	b := newBooks(t)
	shop, gone := b.withOffers(), b.park("AB1")
	b.deliver(b.fact(gone, "AB1", fact.Exited{Reason: fact.ReasonStaff}))
	wantError(t, errorOf(b.Validate(t.Context(), shop, gone)), ledger.ErrNotInside)
	wantError(t, errorOf(b.Validate(t.Context(), shop, b.parkAtMall())), ledger.ErrNotFound)
}

func TestFreeTimeIsNotSpentOnAFlatFee(t *testing.T) {
	b := newBooks(t)
	shop, entry := b.withOffers(), b.fact(uuid.New(), "AB1", fact.Entered{Lane: "out", Currency: "CNY", Flat: new(money.Amount(3000))})
	b.deliver(entry)
	freeTime := shop
	freeTime.Offer.Validated = fact.Validated{Offer: "cinema", Time: time.Hour}
	wantError(t, errorOf(b.Validate(t.Context(), freeTime, entry.Stay)), ledger.ErrFlatFee)
	want(t, "due after an amount off", got(b.Validate(t.Context(), shop, entry.Stay))(t).Due(b.now), 2700)
}

func TestAShopsTokenEndsWithTheNextOrWithItsOffer(t *testing.T) {
	b := newBooks(t)
	shop := b.withOffers()
	old, token := got(b.IssueToken(t.Context(), shop))(t), got(b.IssueToken(t.Context(), shop))(t)
	wantError(t, errorOf(b.ShopOf(t.Context(), old)), ledger.ErrNotFound)
	want(t, "the shop", got(b.ShopOf(t.Context(), token))(t).Offer.Offer, "cafe")
	must(t, b.PutLot(t.Context(), b.lotFile("central", 3, hourly)))
	wantError(t, errorOf(b.ShopOf(t.Context(), token)), ledger.ErrNotFound)
	must(t, b.RevokeToken(t.Context(), "central", "cafe"))
	wantError(t, b.RevokeToken(t.Context(), "central", "cafe"), ledger.ErrNotFound)
}

func TestADebtIsLoweredByAValidationThatItsGateNeverHeardOf(t *testing.T) {
	b := newBooks(t)
	shop, car := b.withOffers(), b.trip("AB1")
	b.deliver(car.facts...)
	b.pass(time.Minute)
	got(b.Validate(t.Context(), shop, car.facts[0].Stay))(t)
	car.leave(fact.ReasonOffline)
	b.deliver(car.facts...)
	want(t, "the debt", b.stay(car.facts[0].Stay).Due(b.now), 200)
	want(t, "the books", balance(b.report("2026-03-01", "2026-03-01", "day").Totals[0].Sums), "500 = 0 paid + 300 discounted + 0 waived + 200 owed - 0 overpaid")
}
