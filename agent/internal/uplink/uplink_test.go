package uplink_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/agent/internal/uplink"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// broker is a link whose far end is the test.
type broker struct {
	*gatetest.Core
	t       *testing.T
	gate    *uplink.Uplink
	session link.Session

	mu     sync.Mutex
	sent   []wire.Message
	status wire.GateStatus
}

func (b *broker) Run(ctx context.Context, session link.Session) {
	b.session = session
	<-ctx.Done()
}

func (b *broker) Send(m link.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case m.Topic == "boomgate/v1/gates/north/up" && !m.Retain:
		b.sent = append(b.sent, gatetest.Must(wire.Decode(m.Payload)))
	case m.Topic != "boomgate/v1/gates/north/status" || !m.Retain || json.Unmarshal(m.Payload, &b.status) != nil:
		b.t.Errorf("sent %+v", m)
	}
}

// connected runs a test on a gate that has a lot file, and so one fact, and has just reached its broker.
func connected(t *testing.T, hasCloud bool, test func(*testing.T, *broker)) {
	synctest.Test(t, func(t *testing.T) {
		b := &broker{t: t, Core: gatetest.Start(t, t.TempDir())}
		gatetest.Check(t, b.LotFile.Load(""))
		b.LotFile.Offer(gatetest.Standard.Text)
		b.gate = uplink.New(uplink.Options{
			Gate: "north", Link: b, Sync: hasCloud, Journal: b.Journal, LotFile: b.LotFile, Alarms: b.Alarms, Log: b.Log, Landed: &b.Landed, Shown: &b.Shown,
			Codes: paycodes.Open(t.TempDir(), "north", func() pki.Fingerprint { return "" }, b.Log),
		})
		var running sync.WaitGroup
		t.Cleanup(running.Wait)
		running.Go(func() { b.gate.Run(t.Context()) })
		synctest.Wait()
		b.session.Up()
		synctest.Wait()
		test(t, b)
	})
}

// heard returns what the gate has said since the last call, and its retained status.
func (b *broker) heard() (sent []wire.Message, status wire.GateStatus) {
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	sent, b.sent = b.sent, nil
	return sent, b.status
}

// say returns the gate's answers to a message from the cloud.
func (b *broker) say(m wire.Message) []wire.Message {
	b.heard()
	b.session.Receive(link.Message{Topic: wire.Down.Topic("north"), Payload: gatetest.Must(m.Encode())})
	answers, _ := b.heard()
	return answers
}

func (b *broker) expectOfflineFor(want time.Duration) {
	b.t.Helper()
	synctest.Wait()
	if got, offline := b.gate.OfflineFor(); got != max(want, 0) || offline != (want != online) || b.gate.Online() == offline {
		b.t.Fatalf("offline is %v, for %v; want %v", offline, got, want)
	}
}

const online = -1

var nothingNew = wire.Message{Facts: &wire.Facts{}}

func TestAGateIsOnlineOnlyWhileTheCloudAnswers(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		b.session.Receive(link.Message{Topic: wire.Down.Topic("north"), Payload: []byte("{}"), Retain: true})
		b.session.Receive(link.Message{Topic: wire.Down.Topic("north"), Payload: []byte("junk")})
		b.expectOfflineFor(0)
		b.say(nothingNew)
		b.expectOfflineFor(online)

		// The next greeting goes out after 5 s, and is overdue after 5 more.
		time.Sleep(10*time.Second - 1)
		b.expectOfflineFor(online)
		time.Sleep(3*time.Second + 1)
		b.expectOfflineFor(3 * time.Second)
		b.ExpectAlarms(t, alarm.Offline)

		// A broker that comes and goes does not restart a waiting car's count.
		b.session.Down(errors.New("reset"))
		b.session.Up()
		time.Sleep(time.Second)
		b.expectOfflineFor(4 * time.Second)
		b.say(nothingNew)
		b.expectOfflineFor(online)
		b.ExpectAlarms(t)

		b.session.Down(errors.New("reset"))
		b.expectOfflineFor(0)
	})
}

func TestAWaitingCarAsksAtOnceWhetherTheCloudIsThere(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		b.say(nothingNew)
		car := gatetest.NewVisit("A1")
		b.gate.Hasten([]fact.Fact{car.Entered(time.Now()), car.Fact(time.Now(), fact.Waiting{})})
		if sent, _ := b.heard(); len(sent) != 2 || len(sent[0].Urgent.Records) != 1 || sent[1].Have == nil {
			t.Errorf("sent %+v", sent)
		}
		time.Sleep(5 * time.Second)
		b.expectOfflineFor(0)
	})
}

func TestWithABrokerAloneNoCarIsReleased(t *testing.T) {
	connected(t, false, func(t *testing.T, b *broker) {
		time.Sleep(time.Minute)
		if sent, status := b.heard(); len(sent) > 0 || !status.Online || status.Unsent != 0 || !b.gate.Online() || len(b.session.Topics) != 1 {
			t.Errorf("sent %+v, with status %+v", sent, status)
		}
		b.session.Down(errors.New("reset"))
		time.Sleep(time.Minute)
		if _, offline := b.gate.OfflineFor(); offline || b.gate.Online() {
			t.Error("want the gate shown as offline, and its lanes not told so")
		}
	})
}

func TestFactsAreUnsentUntilTheCloudConfirmsThem(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		batch := b.say(wire.Message{Have: &wire.Have{}})[0].Facts
		if len(batch.Records) != 1 || b.gate.Status().Unsent != 1 {
			t.Fatalf("sent %+v, with status %+v", batch, b.gate.Status())
		}
		b.say(wire.Message{Have: &wire.Have{Position: batch.To}})
		if unsent := b.gate.Status().Unsent; unsent != 0 {
			t.Errorf("%d unsent", unsent)
		}
		b.Journal.Keep(gatetest.NewVisit("A1").Entered(time.Now()))
		if sent, _ := b.heard(); len(sent) != 1 || len(sent[0].Facts.Records) != 1 {
			t.Errorf("a new fact led to %+v", sent)
		}
		b.say(wire.Message{Have: &wire.Have{Position: wire.Position{N: 2}}})
		time.Sleep(6 * time.Second)
		if _, status := b.heard(); status.Unsent != 2 || status.Inside != 1 {
			t.Errorf("with the cloud at a foreign position, the status is %+v", status)
		}
	})
}

func TestUnusableRecordsAreSetAsideAndBlockNothing(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		foreign := strings.Replace(string(gatetest.NewVisit("B2").Entered(time.Now()).Record()), "central", "airport", 1)
		records := []wire.Record{[]byte(`{"id":7}`), []byte(foreign), gatetest.NewVisit("A1").Entered(time.Now()).Record()}
		answers := b.say(wire.Message{Facts: &wire.Facts{To: wire.Position{N: 3}, Records: records}})
		if len(answers) != 1 || answers[0].Have.Position.N != 3 || b.Journal.Latest("A1") == nil || b.Journal.Latest("B2") != nil {
			t.Errorf("answered %+v", answers)
		}
		b.ExpectAlarms(t, alarm.SetAside)
	})
}

func TestAFlagShowsButIsNotAcknowledgedWhileTheDiskIsFull(t *testing.T) {
	connected(t, true, func(t *testing.T, b *broker) {
		car := gatetest.NewVisit("A1")
		b.Journal.Keep(car.Entered(time.Now()))
		flag := wire.Message{Urgent: &wire.Urgent{Serial: 7, Records: []wire.Record{car.Paid(time.Now(), 500).Record()}}}
		b.Spoil(func() error { return syscall.ENOSPC })
		if answers := b.say(flag); len(answers) > 0 || b.Journal.Latest("A1").Paid != 500 {
			t.Errorf("answered %+v, with the stay as %+v", answers, b.Journal.Latest("A1"))
		}
		b.Spoil(nil)
		if answers := b.say(flag); len(answers) != 1 || answers[0].Stored.Serial != 7 || b.Store.Tally().Head.N != 3 {
			t.Errorf("answered %+v, with %d facts stored", answers, b.Store.Tally().Head.N)
		}
	})
}

func TestTheStatusAnswersALotFile(t *testing.T) {
	connected(t, false, func(t *testing.T, b *broker) {
		for _, step := range []struct{ price, refusal string }{{"7", ""}, {"seven", "steps[1].price"}, {"7", ""}} {
			b.session.Receive(link.Message{Topic: wire.Config.Topic("north"), Payload: []byte(gatetest.LotFile(2, step.price, "")), Retain: true})
			_, status := b.heard()
			if status.ConfigVersion != 2 || (status.ConfigError == "") != (step.refusal == "") || !strings.Contains(status.ConfigError, step.refusal) {
				t.Errorf("after a price of %s: %+v", step.price, status)
			}
		}
		if will := b.session.Will(); !will.Retain || !strings.Contains(string(will.Payload), `"online":false`) {
			t.Errorf("the will is %s", will.Payload)
		}
	})
}
