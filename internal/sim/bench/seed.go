package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	// seedStays have ended. The cars that are inside come on top, and are not copied.
	seedStays, seedInside   = 1000, 100
	seedPasses, seedBlocked = 2000, 200
	seedGate                = "past"
	// visitorPrefix begins the plates that each copy of the seed changes. The others are regulars, who come every time.
	visitorPrefix = "川AZZ"
	plateLetters  = "0123456789ABCDEFGHJKLMNPQRSTUVWXY"
)

// lotZone is rig.Lot's, which has no summer time.
var lotZone = time.FixedZone("Asia/Shanghai", 8*60*60)

// letters spells a number in a plate's letters.
func letters(n, length int) (text string) {
	for ; length > 0; length, n = length-1, n/len(plateLetters) {
		text += string(plateLetters[n%len(plateLetters)])
	}
	return text
}

func seedPlate(n int) plate.Plate {
	if n%3 == 0 {
		return plate.Plate("川B" + letters(7_654_321*(n+1), 5))
	}
	return plate.Plate(visitorPrefix + letters(7919*n, 3))
}

// seedLot gives the lot "central" a day's stays, passes and a blocklist by the production path, and makes the empty lot "annex".
func seedLot(ctx context.Context, cloud *rig.CloudProcess) error {
	history, err := rig.NewHistory(seedGate, rig.Lot{})
	if err = errors.Join(err, cloud.SetUp(ctx, rig.Lot{}, seedGate), cloud.SetUp(ctx, rig.Lot{ID: "annex"})); err != nil {
		return err
	}
	random, now := rand.New(rand.NewPCG(1, 2)), time.Now() // Each run is to have the same stays.
	var byPhone []rig.Car
	for n := range seedInside + seedStays {
		hours := 1 + random.IntN(4)
		length, fee := time.Duration(hours)*time.Hour-30*time.Minute, money.Amount(hours*500)
		// The cloud dates an online payment itself, so those cars leave now.
		if n < seedInside || n%2 == 0 {
			if car := history.Enter(seedPlate(n), now.Add(-length-time.Duration(n)*time.Second)); n >= seedInside {
				byPhone = append(byPhone, car)
			}
			continue
		}
		left := now.Add(-time.Duration(random.Int64N(int64(19 * time.Hour))))
		car, reason := history.Enter(seedPlate(n), left.Add(-length)), fact.ReasonPaid
		if n%100 == 1 {
			reason = fact.ReasonOffline
		} else {
			history.PayCash(car, fee, left.Add(-time.Second), left.Add(15*time.Minute))
		}
		history.Record(car, left, fact.Exited{Lane: "out", Reason: reason, Charged: fee}, fact.Personal{})
	}
	if err := history.Send(ctx, cloud.Broker, patience); err != nil {
		return err
	}
	for i, car := range byPhone {
		fee, err := payAndMishap(ctx, cloud.Cloud, car, i)
		if err != nil {
			return err
		}
		history.Exit(car, fee, time.Now())
	}
	return errors.Join(history.Send(ctx, cloud.Broker, patience), seedRights(ctx, cloud.Cloud))
}

// payAndMishap pays by phone. One in a hundred pays twice, and most of those are refunded.
func payAndMishap(ctx context.Context, cloud rig.Cloud, car rig.Car, n int) (money.Amount, error) {
	order, err := cloud.Order(ctx, car.Stay)
	notice := order.Paid()
	if err == nil {
		_, err = cloud.Notify(ctx, notice.JSON())
	}
	if notice.ID += "-again"; err == nil && n%100 == 0 {
		_, err = cloud.Notify(ctx, notice.JSON())
		if err == nil && n > 0 {
			_, err = rig.Call[rig.Nothing](ctx, cloud.Client, http.MethodPost, "/refunds",
				fmt.Appendf(nil, `{"key":%q,"payment":%[1]q,"outside":true,"reason":"Paid twice"}`, notice.ID))
		}
	}
	return order.Amount, err
}

func seedRights(ctx context.Context, cloud rig.Cloud) error {
	passes, blocked := []byte("plate,holder,valid_until\n"), []byte("plate,reason\n")
	for n := range seedPasses {
		passes = fmt.Appendf(passes, "%s,Holder %d,never\n", scattered("M", n), n)
	}
	for n := range seedBlocked {
		blocked = fmt.Appendf(blocked, "%s,Owes money\n", scattered("B", n))
	}
	_, passesErr := cloud.Import(ctx, "central", "passes", passes)
	_, blockedErr := cloud.Import(ctx, "central", "blocklist", blocked)
	// Listing the exceptions has the cloud review its feed now, as it would have long ago.
	_, err := rig.Get[rig.Nothing](ctx, cloud.Client, "/exceptions")
	return errors.Join(passesErr, blockedErr, err)
}
