package ledger_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func TestALotFileOnlyMovesForward(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	dearer := strings.Replace(hourly, "5.00", "8.00", 1)
	must(t, b.PutLot(ctx, b.central))
	wantError(t, b.PutLot(ctx, b.lotFile("central", 1, dearer)), ledger.ErrConflict)
	stay := b.park("AB123")
	third := b.lotFile("central", 3, dearer)
	must(t, b.PutLot(ctx, third))
	wantError(t, b.PutLot(ctx, b.lotFile("central", 2, hourly)), ledger.ErrConflict)

	want(t, "the file in force", got(b.Lot(ctx, "central"))(t).Text, third.Text)
	want(t, "the fee of a stay that began under the old file", b.order(stay).Amount, 500)
	wantError(t, errorOf(b.Lot(ctx, "airport")), ledger.ErrNotFound)
}

func TestAGateBelongsToOneLot(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	moved := ledger.Gate{ID: "north", Lot: "airport"}
	wantError(t, b.Register(ctx, moved), ledger.ErrNotFound)
	must(t, b.PutLot(ctx, b.lotFile("airport", 1, hourly)))
	wantError(t, b.Register(ctx, moved), ledger.ErrConflict)
	wantError(t, b.Unregister(ctx, moved), ledger.ErrNotFound)
	must(t, b.Register(ctx, north))
	want(t, "gates", got(b.Gates(ctx))(t), []ledger.Gate{north})

	stay := b.park("AB123")
	must(t, b.Unregister(ctx, north))
	must(t, b.Register(ctx, moved))
	want(t, "the lot of a stay that it had delivered", b.stay(stay).Lot, "central")
}

func TestALotHasGatesOrAProvider(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	wantError(t, b.PutLot(ctx, b.lotFile("mall", 1, "provider = 'acme'")), ledger.ErrConflict)
	b.parkAtMall()
	wantError(t, b.Register(ctx, ledger.Gate{ID: "east", Lot: "mall"}), ledger.ErrConflict)
	wantError(t, b.PutLot(ctx, b.lotFile("central", 2, "provider = 'acme'")), ledger.ErrConflict)
	wantError(t, b.DeleteDestination(ctx, acme), ledger.ErrConflict)
}

func TestOneFailingWriteDoesNotHarmItsGroup(t *testing.T) {
	b := newBooks(t)
	broken := errors.New("broken")
	insert := func(name string) string { return "INSERT INTO counters VALUES ('" + name + "', 0)" }
	for _, bad := range []ledger.Write{
		{Statement: insert("bad"), Then: broken},
		{Statement: insert("bad"), Then: ledger.ErrRefusal},
		{Statement: "DELETE FROM counters WHERE name = 'none'", Then: ledger.ErrRefusal},
		{Statement: insert("deliveries")},
	} {
		got(b.DB().Exec("DELETE FROM counters WHERE name <> 'deliveries'"))(t)
		outcomes := b.WriteTogether(ledger.Write{Statement: insert("before")}, bad, ledger.Write{Statement: insert("later")})
		if outcomes[0] != nil || outcomes[1] == nil || outcomes[2] != nil || bad.Then != nil && !errors.Is(outcomes[1], bad.Then) {
			t.Errorf("with %+v: %v", bad, outcomes)
		}
		want(t, "rows", got(b.Counters(t.Context()))(t), []string{"before", "later"})
	}
}

func TestReopeningKeepsEverything(t *testing.T) {
	b := newBooks(t)
	paid, open := b.order(b.park("AB123")), b.order(b.park("CD456"))
	b.settle(noticeFor(paid))
	b.settle(noticeFor(b.orderAtMall(b.parkAtMall())))
	stay, owed := b.stay(paid.Stay).Summary(b.now), b.owed(acme)

	b.reopen()
	want(t, "the stay", b.stay(paid.Stay).Summary(b.now), stay)
	want(t, "the open order", b.order(open.Stay), open)
	want(t, "a repeat", b.settle(noticeFor(paid)), ledger.Receipt{Honoured: true, Repeat: true})
	b.settle(noticeFor(b.orderAtMall(b.parkAtMall())))
	now := b.owed(acme)
	want(t, "the delivery from before", now[:1], owed)
	want(t, "the next one's number", now[1].N, owed[0].N+1)
}

func TestANewerSchemaIsRefused(t *testing.T) {
	b := newBooks(t)
	got(b.DB().Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))(t)
	if _, err := ledger.Open(t.Context(), b.options); err == nil || !strings.Contains(err.Error(), "schema 9999") {
		t.Fatalf("got %v", err)
	}
}

func TestAlarmsStandUntilTheirSourceDropsThem(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	hook := b.addWebhook()
	camera := alarm.Alarm{Code: alarm.Camera, Subject: "in", Severity: alarm.Warning, Text: "Unplugged."}
	kafka := alarm.Alarm{Code: alarm.Kafka, Severity: alarm.Critical, Text: "Away."}
	began := b.now
	must(t, b.SetAlarms(ctx, north, []alarm.Alarm{camera, camera}))
	b.pass(time.Minute)
	camera.Text = "Still unplugged."
	must(t, b.SetAlarms(ctx, north, []alarm.Alarm{camera}))
	must(t, b.SetAlarms(ctx, ledger.Gate{}, []alarm.Alarm{kafka}))
	inCloud := ledger.Standing{Alarm: kafka, Since: b.now}
	want(t, "alarms", got(b.Alarms(ctx))(t), []ledger.Standing{inCloud, {Alarm: camera, Lot: "central", Gate: "north", Since: began}})

	must(t, b.Unregister(ctx, north))
	want(t, "alarms", got(b.Alarms(ctx))(t), []ledger.Standing{inCloud})
	want(t, "events", b.told(hook), []string{"alarm camera true", "alarm kafka true", "alarm camera false"})
}

func TestAGatesAlarmIsStoredWhateverItsBytes(t *testing.T) {
	b := newBooks(t)
	b.addWebhook()
	odd := "\x00\xff" + incompressible(2000)
	must(t, b.SetAlarms(t.Context(), north, []alarm.Alarm{{Code: alarm.Code(odd), Subject: odd, Severity: alarm.Severity(odd), Text: odd}}))
	want(t, "its start", got(b.Alarms(t.Context()))(t)[0].Text[:2], "??")
}

// incompressible is text that PostgreSQL cannot squeeze into an index.
func incompressible(letters int) string {
	text := make([]rune, letters)
	for i := range text {
		text[i] = rune(0x20000 + i*7919%40000)
	}
	return string(text)
}

func TestAGateThatIsShutOutLeavesNoAlarm(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	must(t, b.Unregister(ctx, north))
	must(t, b.SetAlarms(ctx, north, []alarm.Alarm{{Code: alarm.Help, Subject: "out"}}))
	want(t, "alarms", got(b.Alarms(ctx))(t), nil)
}
