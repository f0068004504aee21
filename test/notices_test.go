package test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// startWithWaitingCar returns a site at whose exit AB123 waits, and the notice that would free it.
func startWithWaitingCar(t *testing.T) (*site, *gate, rig.Notice) {
	t.Helper()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	g.enter("AB123", "FENCE1")
	g.drive("out", "AB123", "unpaid")
	return s, g, s.order("AB123").Paid()
}

// wantStillWaiting pays for a later car, so that anything sent for the waiting one has reached the gate.
func wantStillWaiting(s *site, g *gate) {
	s.t.Helper()
	s.pay("FENCE1")
	s.awaitAgreement([]visit{{Plate: "AB123", Due: fee}, {Plate: "FENCE1", Paid: fee}}, g)
	g.wantPulses(2, 0)
}

func (s *site) exceptions() (kinds []string) {
	s.t.Helper()
	list := decode[struct{ Exceptions []struct{ Exception string } }](s.t, get(s.t, s.Client, "/api/v1/exceptions"))
	for _, e := range list.Exceptions {
		kinds = append(kinds, e.Exception)
	}
	slices.Sort(kinds)
	return kinds
}

func TestForgedNoticeIsRefused(t *testing.T) {
	t.Parallel()
	s, g, notice := startWithWaitingCar(t)
	signed := func(secret signing.Secret) *http.Request {
		request, err := secret.Post(t.Context(), s.URL+"/api/v1/notices", "message-1", notice.JSON())
		must(t, err)
		return request
	}
	altered := signed(s.NoticeSecret)
	altered.Body = io.NopCloser(strings.NewReader(strings.Replace(string(notice.JSON()), `"amount":500`, `"amount":900`, 1)))
	renamed := signed(s.NoticeSecret)
	renamed.Header.Set("Webhook-Id", "message-2")
	adminButUnsigned := newRequest(t, s.Client, http.MethodPost, "/api/v1/notices", string(notice.JSON()))

	for _, request := range []*http.Request{signed(signing.NewSecret()), altered, renamed, adminButUnsigned} {
		send(t, request).wantProblem(http.StatusUnauthorized, "signature")
	}
	wantStillWaiting(s, g)
	must(t, same("exceptions", s.exceptions(), nil))

	send(t, signed(s.NoticeSecret)).want(http.StatusOK)
	g.awaitCar("out", "AB123", "paid")
}

func TestFaultyNoticeFreesNoCarAndIsKeptAsAnException(t *testing.T) {
	t.Parallel()
	s, g, good := startWithWaitingCar(t)
	for exception, spoil := range map[string]func(*rig.Notice){
		"short":          func(n *rig.Notice) { n.Amount-- },
		"wrong_currency": func(n *rig.Notice) { n.Currency = "USD" },
		"unknown_order":  func(n *rig.Notice) { n.Order = "NOSUCHORDER" },
	} {
		notice := good
		notice.ID = exception
		spoil(&notice)
		must(t, same("receipt", s.notify(notice), rig.Receipt{Exception: exception}))
		must(t, same("receipt of a repeat", s.notify(notice), rig.Receipt{Exception: exception, Repeat: true}))
	}
	wantStillWaiting(s, g)
	s.Kill()
	s.start()
	must(t, same("exceptions", s.exceptions(), []string{"short", "unknown_order", "wrong_currency"}))

	must(t, same("receipt", s.notify(good), rig.Receipt{Honoured: true}))
	g.awaitCar("out", "AB123", "paid")
}

func TestConcurrentRepeatsOfANoticePayOnce(t *testing.T) {
	t.Parallel()
	s, g, notice := startWithWaitingCar(t)
	receipts, errs := make([]rig.Receipt, 32), make([]error, 32)
	var senders sync.WaitGroup
	for i := range receipts {
		senders.Go(func() { receipts[i], errs[i] = s.Notify(t.Context(), notice.JSON()) })
	}
	senders.Wait()
	counts := map[rig.Receipt]int{}
	for i, receipt := range receipts {
		must(t, errs[i])
		counts[receipt]++
	}
	must(t, same("receipts", counts, map[rig.Receipt]int{{Honoured: true}: 1, {Honoured: true, Repeat: true}: len(receipts) - 1}))

	s.pay("FENCE1")
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}, {Plate: "FENCE1", Paid: fee}}, g)
	g.wantPulses(2, 1)
}

func TestAnsweredNoticeOutlivesAKilledCloud(t *testing.T) {
	t.Parallel()
	s, g, notice := startWithWaitingCar(t)
	g.cut()
	s.notify(notice)
	s.Kill()
	s.start()
	g.mend()
	g.awaitCar("out", "AB123", "paid")

	must(t, same("receipt", s.notify(notice), rig.Receipt{Honoured: true, Repeat: true}))
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}, {Plate: "FENCE1", Due: fee}}, g)
}

func TestAskingAgainGivesTheSameOrder(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("AB123")
	before := time.Now()
	order := s.order("AB123")
	const held = 15 * time.Minute
	if order.ExpiresAt.Before(before.Add(held-time.Second)) || order.ExpiresAt.After(time.Now().Add(held)) {
		t.Errorf("an order made at %v expires at %v", before, order.ExpiresAt)
	}
	s.Kill()
	s.start()
	must(t, same("the order", s.order("AB123"), order))
}
