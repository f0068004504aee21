package paypage_test

import (
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

func TestManyTapsOpenOneCheckoutThatLeadsBackToTheLotsOwnAddress(t *testing.T) {
	p := newPlace(t)
	var opened []orders.Checkout
	p.setCheckout(config.CheckoutPlatform, bank{open: func(c orders.Checkout) (orders.Session, error) {
		opened = append(opened, c)
		return orders.Session{ID: "s", URL: "https://bank.example/" + c.Order.ID}, nil
	}})
	c := p.owing()
	var taps sync.WaitGroup
	var sentTo [6]string
	for i := range sentTo {
		taps.Go(func() {
			sentTo[i] = p.phone("zh").send(http.MethodPost, c.path(), "amount=1000").Header().Get("Location")
		})
	}
	taps.Wait()
	order := p.lastOrder(c)
	for _, to := range sentTo {
		if to != "https://bank.example/"+order.ID {
			t.Errorf("a tap led to %q, and the order is %s", to, order.ID)
		}
	}
	trip := orders.Trip{ReturnURL: "https://pay.example.com/pay/central/order/" + order.ID, Language: "zh", Title: "Central Car Park 停车费（沪A•••45）"}
	if len(opened) != 1 || opened[0].Trip != trip {
		t.Errorf("opened %+v, want one with %+v", opened, trip)
	}

	t.Log("Beside a real checkout there is no test one.")
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		p.phone("en").send(method, "/pay/test/"+order.ID, "").want(http.StatusNotFound).hides("Test mode")
	}
	if by := p.lastOrder(c).PaidBy; by != "" {
		t.Errorf("the order was paid by %q", by)
	}
}

func TestOnlyTheAmountThatWasShownMakesAnOrder(t *testing.T) {
	p := newPlace(t)
	c, ph := p.owing(), p.phone("en")
	ph.open(c.path()).shows("To pay 10.00")
	for _, form := range []string{"", "amount=1", "amount=1001", "amount=%zz", "pad=" + strings.Repeat("x", 5000) + "&amount=1000"} {
		ph.send(http.MethodPost, c.path(), form).want(http.StatusConflict, "To pay 10.00")
	}
	if order, err := p.options.Ledger.LastOrder(t.Context(), c.stay); order != nil || err != nil {
		t.Errorf("got %+v, %v", order, err)
	}
}

func TestGoingBackAndTappingAgainPaysOnce(t *testing.T) {
	p := newPlace(t)
	offer := p.phone("en").open(p.owing().path())
	till := offer.submit()
	till.submit().shows("Total paid 10.00")
	till.submit().shows("Total paid 10.00").hides("More was paid")
	till.reload().shows("Receipt")
	offer.submit().shows("Leave by 12:15", "Already paid −10.00").follow(`id="my-payment"`).shows("Receipt")
}

func TestAPaymentThatFollowsACancellingIsShown(t *testing.T) {
	ph := newPlace(t).phone("en")
	order, back := ph.begin()
	ph.notice("late", order, order.Amount)
	ph.open(back + "?cancelled").shows("Paid. Leave by").hides("Payment cancelled")
}

func TestADriverWhoPaysIsShownTheirDebts(t *testing.T) {
	p := newPlace(t)
	p.debtor("沪A12345")
	receipt := p.phone("en").search(string(p.owing().plate)).shows("Still unpaid for this plate").submit().submit()
	receipt.shows("Unpaid: 2026-03-01 5.00 CNY").follow(`class="card choice"`).submit().submit().shows("Total paid 5.00")
	receipt.reload().shows("Total paid 10.00").hides("Still unpaid")
}

func TestTheLinkOfAnExitThatWasJoinedLeadsToItsStay(t *testing.T) {
	p := newPlace(t)
	c := p.owing()
	exit := car{ids.New(), c.plate}
	p.record(exit, fact.Exited{Lane: "out", Reason: fact.ReasonOffline, NoEntry: true})
	ph := p.phone("en")
	if joined, own := ph.open(exit.path()).text(), ph.open(c.path()).text(); joined != own {
		t.Errorf("the exit shows %q, and its stay %q", joined, own)
	}
}

func TestEachRuleOfATariffIsWorded(t *testing.T) {
	t.Parallel()
	const byHour = "[[tariff]]\nsteps = [{ every = '1h', price = '5' }]\n"
	for _, test := range []struct {
		rules            string
		parked           time.Duration
		english, chinese string
	}{
		{
			byHour + "free = '30m'\nfree_deducted = true\nfee = '2'", 80 * time.Minute,
			"First 30 min free 0.00 1 × flat fee of 2.00 2.00 1 × 1 h at 5.00 5.00 To pay 7.00", "前 30 分钟免费 0.00 每次 2.00 × 1 2.00",
		},
		{
			"[[tariff]]\nsteps = [{ every = '30m', price = '0.60', by = '1m' }]\n[[tariff.band]]\nname = 'night'\nhours = ['22:30-07:00']\ncap = '5'", 12 * time.Hour,
			"night: 7 h at 0.60 per 30 min 8.40 5 h at 0.60 per 30 min 6.00 night: Capped at 5.00 −3.40 To pay 11.00", "night：7 小时，每 30 分钟 0.60 8.40",
		},
		{
			byHour + "caps = [{ per = '24h', amounts = ['60', '80'] }]", 71 * time.Hour,
			"2 days 23 h 71 × 1 h at 5.00 355.00 Capped at 60.00 in 24 h period 1 −60.00 Capped at 80.00 in 24 h period 2 and each after −75.00",
			"第 1 个 24 小时封顶 60.00 −60.00 第 2 个 24 小时起，每个 24 小时封顶 80.00 −75.00",
		},
		{byHour + "caps = [{ per = 'day', amounts = ['20'] }]", 5 * time.Hour, "Capped at 20.00 in each day −5.00", "每天封顶 20.00 −5.00"},
		{byHour + "caps = [{ per = 'stay', amounts = ['20'] }]", 5 * time.Hour, "Capped at 20.00 −5.00", "封顶 20.00 −5.00"},
		{
			"tax = { name = 'GST', percent = 9, included = false }\n" + byHour + "times = 1.5\nround_to = '0.10'", time.Hour,
			"standard: 1.5 times the fee 2.50 GST at 9% 0.68 Rounding 0.02 To pay 8.20", "按 1.5 倍计费 2.50 GST（9%） 0.68 取整 0.02",
		},
	} {
		t.Run(test.english, func(t *testing.T) {
			p := newPlace(t)
			p.setLot(test.rules)
			c := p.park("AB123", test.parked)
			p.phone("en").open(c.path()).shows(test.english)
			p.phone("zh").open(c.path()).shows(test.chinese)
		})
	}
}

func TestTheOperatorIsToldOnceThatDriversAreTurnedAwayForWantOfPayURL(t *testing.T) {
	p := newPlace(t)
	var log strings.Builder
	p.options.Log = slog.New(slog.NewTextHandler(&log, nil))
	p.setLot(hourly)
	p.setFailingBank(nil)
	c := p.park("AB123", time.Hour)
	for range 2 {
		p.phone("en").open(c.path()).shows("takes no payment by phone")
	}
	if n := strings.Count(log.String(), "has no pay_url"); n != 1 {
		t.Fatalf("the log says so %d times:\n%s", n, &log)
	}
}
