package ledger_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

func (b *books) addWebhook() ledger.Name {
	return got(b.PutDestination(b.t.Context(), ledger.Destination{Name: ledger.WebhookName("ops"), URL: "https://ops.invalid"}))(b.t).Name
}

// told lists the events that a webhook is owed.
func (b *books) told(hook ledger.Name) (list []string) {
	for _, d := range b.owed(hook) {
		var e events.Event
		must(b.t, json.Unmarshal(d.Payload, &e))
		if a := e.Data.Alarm; a != nil {
			list = append(list, fmt.Sprint("alarm ", a.Code, " ", a.Raised))
		} else {
			list = append(list, fmt.Sprint(e.Type, " ", e.Data.Stay.Plate))
		}
	}
	return list
}

func TestAWebhookIsOwedEachEventOnceUntilItIsDeleted(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	hook := b.addWebhook()
	secret := got(b.Destination(ctx, hook))(t).Secret
	stay := b.park("AB123")
	notice, exit := noticeFor(b.order(stay)), b.fact(stay, "AB123", fact.Exited{Reason: fact.ReasonPaid})
	b.settle(notice)
	b.settle(notice)
	b.deliver(b.fact(stay, "AB123", fact.Waiting{}), exit, exit)
	b.addWebhook()
	want(t, "events", b.told(hook), []string{"entered AB123", "paid AB123", "exited AB123"})
	want(t, "the secret after another PUT", got(b.Destination(ctx, hook))(t).Secret, secret)

	must(t, b.DeleteDestination(ctx, hook))
	b.park("CD456")
	want(t, "events", b.told(hook), nil)
	wantError(t, b.DeleteDestination(ctx, hook), ledger.ErrNotFound)
}

func TestHowADeliveryEndsDecidesItsPaymentsException(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	began := b.now
	for range 4 {
		b.settle(noticeFor(b.orderAtMall(b.parkAtMall())))
		b.pass(time.Second)
	}
	owed := b.owed(acme)
	want(t, "a page", got(b.Owed(ctx, acme, owed[0].N, 2))(t), owed[1:3])
	wantError(t, errorOf(b.Retry(ctx, owed[0].N)), ledger.ErrNotFound)
	must(t, b.End(ctx, []ledger.Ending{{N: owed[0].N}, {N: owed[1].N, Error: "no\x00", Refused: true}, {N: owed[2].N, Error: "silence"}, {N: 999, Error: "gone"}}))
	want(t, "exceptions", b.exceptions(), []string{"provider_unreachable false", "provider_refused true"})
	want(t, "backlogs", got(b.Backlogs(ctx))(t), []ledger.Backlog{{Destination: acme, Owed: 1, Failed: 2, Oldest: began.Add(3 * time.Second)}})
	want(t, "the latest failure", got(b.Deliveries(ctx, true, 0, 1))(t)[0].Error, "silence")

	must(t, b.Abandon(ctx, owed[2].N))
	again := got(b.Retry(ctx, owed[1].N))(t)
	wantError(t, errorOf(b.Retry(ctx, owed[1].N)), ledger.ErrNotFound)
	want(t, "the queue", b.owed(acme), []ledger.Delivery{owed[3], again})
	want(t, "the message", again.MessageID+string(again.Payload), owed[1].MessageID+string(owed[1].Payload))
	want(t, "exceptions", b.exceptions(), []string{"provider_unreachable false"})
}

func TestARetryEndsTheOrderThatWouldPayTheFeeAgain(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	stay := b.parkAtMall()
	b.settle(noticeFor(b.orderAtMall(stay)))
	n := b.owed(acme)[0].N
	must(t, b.End(ctx, []ledger.Ending{{N: n, Error: "no", Refused: true}}))
	second := b.orderAtMall(stay)
	got(b.Retry(ctx, n))(t)
	want(t, "whether the second order is open", got(b.Order(ctx, second.ID))(t).Open(b.stay(stay).Stay, b.now), false)
}

func TestAPaymentForAProviderThatWasRemovedIsAnException(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	late := b.orderAtMall(b.parkAtMall())
	b.settle(noticeFor(b.orderAtMall(b.parkAtMall())))
	must(t, b.PutLot(ctx, b.lotFile("mall", 2, hourly)))
	wantError(t, b.DeleteDestination(ctx, acme), ledger.ErrConflict)
	must(t, b.End(ctx, []ledger.Ending{{N: b.owed(acme)[0].N}}))
	must(t, b.DeleteDestination(ctx, acme))

	want(t, "the receipt", b.settle(noticeFor(late)), ledger.Receipt{Exception: orders.ProviderRefused})
	want(t, "exceptions", b.exceptions(), []string{"provider_refused true"})
	want(t, "deliveries", b.owed(acme), nil)
}
