package fleet_test

import (
	"bytes"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

func opening(gate ledger.Gate) ledger.RemoteCommand {
	return ledger.RemoteCommand{ID: ids.New(), Lot: gate.Lot, Gate: gate.ID, Lane: "out", Action: wire.Open, Author: "ann", Reason: "lost ticket"}
}

func isCommand(m wire.Message) bool { return m.Command != nil }

// handOutNonces has a gate answer what north is asked: with a nonce after a delay, and then as obey says.
func (s *site) handOutNonces(by ledger.Gate, delay time.Duration, obey func(wire.Command)) {
	s.play(func(m wire.Message) {
		if m.Prepare != nil {
			time.Sleep(delay)
			s.say(by, wire.Message{Ready: &wire.Ready{Command: m.Prepare.Command, Nonce: "t"}})
		} else if m.Command != nil {
			obey(*m.Command)
		}
	})
}

func (s *site) outcome(c ledger.RemoteCommand) wire.Outcome {
	synctest.Wait()
	return must(s.ledger.Command(s.t.Context(), c.Lot, c.ID)).Outcome
}

func TestACommandIsStoredFirstAndSentOnceForManyTaps(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		c := opening(north)
		s.handOutNonces(north, 800*time.Millisecond, func(sent wire.Command) {
			if stored, err := s.ledger.Command(t.Context(), c.Lot, c.ID); err != nil || stored.Outcome != ledger.Pending || sent.WithinMS != 4200 {
				t.Errorf("%+v was sent while the ledger had %+v, %v", sent, stored, err)
			}
			s.say(north, wire.Message{Done: &wire.Done{Command: sent.ID, Outcome: wire.Opened}})
		})
		var taps sync.WaitGroup
		for range 5 {
			taps.Go(func() {
				if got := must(s.Command(t.Context(), c, nil)).Outcome; got != wire.Opened {
					t.Errorf("a tap was told %q", got)
				}
			})
		}
		taps.Wait()
		s.stop()
		s.start()
		s.say(north, wire.Message{})
		want(t, "a repeat after a restart", must(s.Command(t.Context(), c, nil)).Outcome, wire.Opened)
		want(t, "commands sent", s.count(isCommand), 1)

		c.Lane = "in"
		_, err := s.Command(t.Context(), c, nil)
		want(t, "the id for another lane is a conflict", errors.Is(err, ledger.ErrConflict), true)
		_, err = s.Command(t.Context(), opening(ledger.Gate{ID: north.ID, Lot: "airport"}), nil)
		want(t, "the gate under another lot is not found", errors.Is(err, ledger.ErrNotFound), true)
	})
}

func TestACommandWithNoNonceInTimeIsNeverSent(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		want(t, "at a gate that is away", must(s.Command(t.Context(), opening(south), nil)).Outcome, ledger.Offline)
		s.handOutNonces(south, 0, func(wire.Command) {})
		want(t, "with another gate's nonce", must(s.Command(t.Context(), opening(north), nil)).Outcome, wire.Expired)
		s.handOutNonces(north, 6*time.Second, func(wire.Command) {})
		want(t, "over a stalled link", must(s.Command(t.Context(), opening(north), nil)).Outcome, wire.Expired)
		time.Sleep(time.Minute)
		want(t, "commands sent", s.count(isCommand), 0)
	})
}

func TestALostAnswerIsUnknownUntilItsOwnGateSaysMore(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		c := opening(north)
		opened := wire.Message{Done: &wire.Done{Command: c.ID, Outcome: wire.Opened}}
		s.handOutNonces(north, 0, func(wire.Command) { s.say(south, opened) })
		want(t, "with only another gate's answer", must(s.Command(t.Context(), c, nil)).Outcome, wire.Unknown)

		deliver := func(gate ledger.Gate) {
			header := fact.Header{ID: ids.New(), Lot: gate.Lot, At: time.Now(), Gate: gate.ID}
			f := must(fact.New(header, fact.Opened{Lane: "out", Reason: fact.ReasonStaff, Command: c.ID}, fact.Personal{By: "ann"}))
			s.say(gate, wire.Message{Urgent: &wire.Urgent{Records: []wire.Record{f.Record()}}})
		}
		deliver(south)
		want(t, "after another gate's fact", s.outcome(c), wire.Unknown)
		deliver(north)
		want(t, "after the fact", s.outcome(c), ledger.Recorded)
		s.say(north, opened)
		want(t, "after a late answer", s.outcome(c), wire.Opened)
		s.say(north, wire.Message{Done: &wire.Done{Command: c.ID, Outcome: wire.Unknown}})
		want(t, "after a restarted gate's answer", s.outcome(c), wire.Opened)
	})
}

func TestManyConsolesCostAGateNoMoreThanOne(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		picture := bytes.Repeat([]byte("0123456789"), 25)
		s.play(func(m wire.Message) {
			if m.Watch != nil {
				s.say(north, wire.Message{Live: &wire.LiveLanes{Lanes: []wire.LiveLane{{ID: "out", Car: &wire.LiveCar{Serial: 7}}}}})
			} else if f := m.Fetch; f != nil && f.Picture.Car == 7 {
				s.say(north, wire.Message{Chunk: &wire.Chunk{Request: f.Request, Size: 250, Data: picture[f.Offset:min(250, f.Offset+100)]}})
			}
		})
		var consoles sync.WaitGroup
		for range 50 {
			consoles.Go(func() {
				for range 8 {
					gates := s.Lanes(t.Context(), "central")
					if got := must(s.Picture(t.Context(), north, wire.Picture{Lane: "out"})); len(gates[0].Lanes) != 1 || gates[1].Online || !bytes.Equal(got, picture) {
						t.Errorf("a console saw %+v and %q", gates, got)
					}
					time.Sleep(time.Second)
				}
			})
		}
		consoles.Wait()
		_, err := s.Picture(t.Context(), north, wire.Picture{Lane: "in", Car: 8})
		want(t, "a picture that never comes", errors.Is(err, fleet.ErrUnreachable), true)
		time.Sleep(time.Minute)
		want(t, "watches in 8 s", s.count(func(m wire.Message) bool { return m.Watch != nil }), 2)
		want(t, "fetches of three chunks", s.count(func(m wire.Message) bool { return m.Fetch != nil && m.Fetch.Picture.Car == 7 }), 3)
	})
}

func TestAHelpCallAndSilenceRingChanged(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		changed, stop := s.Changed(north.Lot).Listen()
		defer stop()
		began := time.Now()
		go s.report(north, wire.GateStatus{Online: true, Alarms: []wire.Alarm{{Code: "help", Subject: "out", Severity: "critical"}}})
		for len(must(s.ledger.Alarms(t.Context()))) == 0 {
			<-changed
		}
		want(t, "the wait for a help call", time.Since(began), 0)
		for s.Gates()[0].Online {
			<-changed
		}
		want(t, "the wait for silence", time.Since(began), 16*time.Second)
	})
}

func TestAGateThatIsAwayIsShownWithItsLastVersionAndNotItsWills(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		will := wire.GateStatus{ConfigVersion: 1}
		s.report(north, wire.GateStatus{Online: true, ConfigVersion: 4, ConfigError: "too new"})
		s.report(north, will)
		heardAt := s.Gates()[0].HeardAt
		s.stop()
		s.start()
		s.report(north, will)
		got := s.Gates()[0]
		if got.Online || got.Status.ConfigVersion != 4 || got.Status.ConfigError != "too new" || heardAt.IsZero() || !got.HeardAt.Equal(heardAt) {
			t.Fatalf("got %+v with %+v", got, got.Status)
		}
	})
}
