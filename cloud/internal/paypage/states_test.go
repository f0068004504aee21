package paypage_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func (p *place) takeCash(c car, amount money.Amount, leaveBy time.Time) {
	p.record(c, fact.Paid{Reference: "cash:" + ids.New().String(), Method: fact.Cash, Amount: amount, Currency: "CNY", LeaveBy: leaveBy})
}

func (p *place) notice(id string, order orders.Order, amount money.Amount) {
	_, err := p.options.Ledger.Settle(p.t.Context(), orders.Notice{ID: id, Order: order.ID, Amount: amount, Currency: order.Currency})
	p.must(err)
}

func (p *place) refund(payment string, amount money.Amount) {
	_, err := p.options.Ledger.RequestRefund(p.t.Context(), orders.RefundRequest{Key: "back", Payment: payment, Amount: amount, Outside: true}, ledger.Refunder{})
	p.must(err)
}

// begin taps Pay for a car that owes 10.00, and returns the way back from the checkout.
func (ph *phone) begin() (order orders.Order, back string) {
	c := ph.owing()
	ph.open(c.path()).submit()
	order = ph.lastOrder(c)
	return order, "/pay/central/order/" + order.ID
}

// states has each thing that a driver can be told, with texts that the page shows, parted by "|".
var states = []struct {
	name             string
	status           int
	payable          bool
	english, chinese string
	reach            func(*phone) page
}{
	{"due", 200, true, "沪A12345 Entered 10:30 Parked for 1 h 30 min 2 × 1 h at 5.00 10.00 To pay 10.00 CNY", "10:30 入场 停车时长 1 小时 30 分钟 2 × 1 小时，单价 5.00 10.00 应付 10.00 CNY", func(ph *phone) page {
		return ph.search(string(ph.owing().plate))
	}},
	{"free", 200, false, "Nothing to pay now|Free for up to 10 min", "当前无需缴费|10 分钟内免费", func(ph *phone) page {
		return ph.open(ph.park("AB123", time.Minute).path())
	}},
	{"pass", 200, false, "Covered by a pass There is nothing|Covered by a pass −10.00", "固定车，无需缴费|固定车抵扣 −10.00", func(ph *phone) page {
		c := ph.owing()
		_, err := ledger.NewRights(ph.options.Ledger).CreatePass(ph.t.Context(), ph.lot, rights.Change{Plates: []plate.Plate{c.plate}, Until: pass.Forever})
		ph.must(err)
		return ph.open(c.path())
	}},
	{"validated", 200, true, "Validation: Corner Café −5.00 To pay 5.00", "商户优惠：Corner Café −5.00 应付 5.00", func(ph *phone) page {
		c := ph.owing()
		ph.record(c, ph.lot.Offers[0].Validated)
		return ph.open(c.path())
	}},
	{"flat fee", 200, true, "no entry on record Parking 30.00", "无入场记录|停车费 30.00", func(ph *phone) page {
		c := car{ids.New(), "AB123"}
		ph.record(c, fact.Entered{Lane: "out", Currency: "CNY", Flat: new(money.Amount(3000))})
		return ph.open(c.path())
	}},
	{"already paid", 200, false, "Paid. Leave by 12:15|Already paid −10.00", "请在 12:15 前离场|已支付 −10.00", func(ph *phone) page {
		c := ph.owing()
		ph.takeCash(c, 1000, ph.now.Add(15*time.Minute))
		return ph.open(c.path())
	}},
	{"part paid", 200, true, "Part of the fee is paid|To pay 7.00", "已支付部分费用|应付 7.00", func(ph *phone) page {
		c := ph.owing()
		ph.takeCash(c, 300, fact.NoLeave)
		return ph.open(c.path())
	}},
	{"top-up", 200, true, "more to pay|ran out at 12:15|Already paid −10.00 To pay 5.00", "需要补缴|12:15|已支付 −10.00 应付 5.00", func(ph *phone) page {
		c := ph.owing()
		ph.pay(c)
		ph.pass(time.Hour)
		return ph.open(c.path())
	}},
	{"small top-up", 200, false, "Nothing to pay now|Not charged −0.50", "当前无需缴费|免收 −0.50", func(ph *phone) page {
		c := ph.owing()
		ph.takeCash(c, 950, ph.now.Add(-time.Minute))
		return ph.open(c.path())
	}},
	{"fee held", 200, true, "Earlier price held for you −5.00 To pay 5.00", "支付期间锁定价格 −5.00 应付 5.00", func(ph *phone) page {
		offer := ph.open(ph.park("AB123", 59*time.Minute).path())
		offer.submit()
		ph.pass(5 * time.Minute)
		return offer.reload()
	}},
	{"fee changed", 409, true, "The fee has changed|To pay 10.00", "费用已变化|应付 10.00", func(ph *phone) page {
		offer := ph.open(ph.park("AB123", 59*time.Minute).path())
		ph.pass(5 * time.Minute)
		return offer.submit()
	}},
	{"fee unknown", 200, false, "The fee is not known", "暂时无法获取费用", func(ph *phone) page {
		c := car{ids.New(), "AB123"}
		ph.record(c, fact.Entered{Lane: "in", Currency: "CNY", Tariff: "yet to come"})
		return ph.open(c.path())
	}},
	{"debt", 200, true, "still unpaid|Unpaid: 2026-03-01|1 × 1 h at 5.00 5.00", "尚未缴费|2026-03-01 停车欠费", func(ph *phone) page {
		return ph.search(string(ph.debtor("AB123").plate)).follow(`class="card choice"`)
	}},
	{"debt paid", 200, false, "Paid Thank you.|Total paid 5.00", "已缴费 谢谢。|实付金额 5.00", func(ph *phone) page { return ph.pay(ph.debtor("AB123")) }},
	{"visit over", 200, false, "This visit is over", "本次停车已结束", func(ph *phone) page {
		c := ph.debtor("AB123")
		ph.pay(c)
		return ph.open(c.path()).hides("AB", "2026")
	}},
	{"stay unknown", 404, false, "not heard of this visit yet", "尚未收到本次停车记录", func(ph *phone) page { return ph.open(car{stay: ids.New()}.path()) }},
	{"no checkout", 200, false, "takes no payment by phone|To pay 10.00", "未开通手机缴费|应付 10.00", func(ph *phone) page {
		ph.options.Checkout = nil
		ph.restart()
		return ph.send(http.MethodPost, ph.owing().path(), "amount=1000")
	}},
	{"no pay_url", 200, false, "takes no payment by phone", "未开通手机缴费", func(ph *phone) page {
		ph.setLot(hourly)
		ph.setFailingBank(nil)
		return ph.open(ph.owing().path())
	}},
	{"checkout down", 503, true, "not working just now|took no money", "暂时不可用|未扣款", func(ph *phone) page {
		ph.setFailingBank(errors.New("connection refused"))
		return ph.open(ph.owing().path()).submit().hides("connection")
	}},
	{"amount refused", 422, false, "cannot be paid by phone", "该金额无法用手机支付", func(ph *phone) page {
		ph.setFailingBank(checkout.ErrAmount)
		return ph.open(ph.owing().path()).submit()
	}},
	{"test checkout", 200, false, "no money is taken|To pay 10.00|Pretend", "不会实际扣款|应付 10.00|模拟支付", func(ph *phone) page {
		return ph.open(ph.owing().path()).submit()
	}},
	{"cancelled", 200, false, "Payment cancelled|Back to the fee", "已取消支付|返回费用页", func(ph *phone) page {
		return ph.open(ph.owing().path()).submit().follow(`id="cancel"`)
	}},
	{"pending", 200, false, "Waiting for your payment|do not pay again", "正在等待付款结果|请勿重复支付", func(ph *phone) page {
		_, back := ph.begin()
		return ph.open(back)
	}},
	{"run out", 200, false, "No payment has arrived", "尚未收到付款", func(ph *phone) page {
		_, back := ph.begin()
		ph.pass(orders.Hold)
		return ph.open(back)
	}},
	{"paid", 200, false, "Paid. Leave by 12:15|Central Parking Ltd|Entered 2026-03-02 10:30|Total paid 10.00 CNY Includes VAT at 6% 0.57 CNY", "请在 12:15 前离场|实付金额 10.00 CNY 其中含 VAT（6%） 0.57 CNY", func(ph *phone) page {
		return ph.pay(ph.owing())
	}},
	{"time is up", 200, false, "ran out at 12:15|Back to the fee|Receipt", "已于 12:15 结束|收据", func(ph *phone) page {
		receipt := ph.pay(ph.owing())
		ph.pass(time.Hour)
		return receipt.reload()
	}},
	{"paid short", 200, false, "did not pay for this visit|due back to you", "未能抵扣停车费", func(ph *phone) page {
		order, back := ph.begin()
		ph.notice("one", order, 900)
		return ph.open(back)
	}},
	{"paid twice", 200, false, "Leave by 12:15|More was paid than was owed", "12:15|实付金额超过应付金额", func(ph *phone) page {
		order, back := ph.begin()
		ph.notice("one", order, 1000)
		ph.notice("two", order, 1000)
		return ph.open(back)
	}},
	{"part refunded", 200, false, "Refund, 2026-03-02 −4.00 CNY Total after refunds 6.00 CNY Includes VAT at 6% 0.34", "退款后金额 6.00 CNY", func(ph *phone) page {
		order, back := ph.begin()
		ph.notice("one", order, 1000)
		ph.refund("one", 400)
		return ph.open(back)
	}},
	{"refunded", 200, false, "This payment was refunded|Back to the fee", "这笔付款已退款", func(ph *phone) page {
		order, back := ph.begin()
		ph.notice("one", order, 1000)
		ph.refund("one", 1000)
		return ph.open(back).hides("12:15")
	}},
	{"ledger down", 503, false, "Something went wrong at our end", "系统暂时出错", func(ph *phone) page {
		broken, err := ledger.Open(ph.t.Context(), ledger.Options{Dir: ph.t.TempDir()})
		ph.must(errors.Join(err, broken.Close()))
		ph.options.Ledger = broken
		ph.restart()
		return ph.search("AB123").hides("sql")
	}},
}

func TestEveryStateHasItsWordsInBothLanguages(t *testing.T) {
	t.Parallel()
	for _, state := range states {
		for language, texts := range map[string]string{"en": state.english, "zh": state.chinese} {
			t.Run(state.name+" "+language, func(t *testing.T) {
				pg := state.reach(newPlace(t).phone(language)).want(state.status, strings.Split(texts, "|")...).hides("no value")
				if payable := strings.Contains(pg.Body.String(), `id="pay"`); payable != state.payable {
					t.Errorf("offers to pay: %v, want %v", payable, state.payable)
				}
				if reloads := pg.Header().Get("Refresh") != ""; reloads != (state.name == "pending") {
					t.Errorf("reloads itself: %v", reloads)
				}
			})
		}
	}
}
