package simulation

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/signing"
)

// payment is money that left a driver's hands.
type payment struct {
	reference string
	amount    int
	// to is the cloud, or the gate that took cash, and stored is when it first said that the car was paid for.
	to     *node
	stored time.Time
	// answered says that the payment system has had a 2xx, and unplaced that one said that the order was unknown.
	answered, unplaced bool
}

func (p *payment) String() string { return fmt.Sprintf("the payment %s of %d", p.reference, p.amount) }

func (p *payment) in(stored records) bool {
	return slices.ContainsFunc(stored.inOrder(), func(r record) bool { return r.Kind == "paid" && r.Body.Reference == p.reference })
}

// goodPayment is the car's last payment, while that gives it time to leave.
func (c *car) goodPayment() *payment {
	goodFor := leaveWithin - time.Second - c.leeway()
	for _, p := range slices.Backward(c.payments) {
		if !p.stored.IsZero() && time.Since(p.stored) < goodFor {
			return p
		}
	}
	return nil
}

// willPay is false for a driver whose payment is on its way. One who is asked again pays again, once.
func (c *car) willPay() bool {
	return len(c.payments) < 2 && !slices.ContainsFunc(c.payments, func(p *payment) bool { return !p.answered })
}

// openStay is the one that a node would have the driver pay for.
func (c *car) openStay(at *node) (listedStay, bool) {
	stays := at.stays(c.plate)[c.plate]
	if len(stays) == 0 || !stays[0].ExitedAt.IsZero() || stays[0].Due == 0 {
		return listedStay{}, false
	}
	c.locked(func() { c.knownAs(stays[0].ID) })
	return stays[0], true
}

// checkAsked needs the lock. The fee stands still from when the car is read at an exit.
func (c *car) checkAsked(by *node, amount int) {
	most, least := c.mostFor(time.Since(c.arrived)), 0
	if len(c.payments) == 0 && !c.mayBeRetimed() {
		least = price(time.Since(c.admitted))
		if !c.waited.IsZero() {
			least = price(c.waited.Sub(c.admitted))
		}
	}
	c.require(least <= amount && amount <= most, wrongFee, "%s asked %s for %d, and the sign says %d to %d", by.name, c.plate, amount, least, most)
}

func (c *car) payCash(booth *node) {
	stay, owes := c.openStay(booth)
	if !owes {
		return
	}
	p := &payment{amount: stay.Due, to: booth, stored: time.Now()}
	c.locked(func() {
		c.checkAsked(booth, p.amount)
		c.note(c.plate, "hands %d in cash to %s", p.amount, booth.name)
		c.payments = append(c.payments, p)
	})
	request, err := http.NewRequest(http.MethodPost, apiURL+"/stays/"+stay.ID+"/cash", strings.NewReader(fmt.Sprintf(`{"amount":%d}`, p.amount)))
	must(c.t, err)
	taken := booth.send(request, answering, nil)

	// With no answer, staff keep the cash only if the gate turns out to have recorded it.
	c.locked(func() {
		for _, r := range booth.stored().about(c, "paid") {
			known := slices.ContainsFunc(c.payments, func(other *payment) bool { return other.reference == r.Body.Reference })
			if !known && r.Gate == booth.name {
				p.reference, p.answered = r.Body.Reference, true
				c.counts[cashPayment]++
				c.witness.vouch(booth, r)
				return
			}
		}
		c.require(!taken, wordNotKept, "%s took cash from %s, and its disk does not have it", booth.name, c.plate)
		c.note(c.plate, "gets the cash back")
		c.payments = c.payments[:len(c.payments)-1]
	})
}

func (c *car) payByPhone() {
	var order struct {
		ID     string
		Amount int
	}
	stay, owes := c.openStay(c.cloud)
	if !owes || !c.cloud.call(http.MethodPost, "/orders", fmt.Sprintf(`{"stay":%q}`, stay.ID), &order) {
		return
	}
	id := fmt.Sprint(c.plate, "-", len(c.payments)+1)
	p := &payment{reference: "notice:" + id, amount: order.Amount, to: c.cloud}
	c.locked(func() {
		c.checkAsked(c.cloud, p.amount)
		c.note(c.plate, "pays %d by phone, as %s", p.amount, id)
		c.counts[phonePayment]++
		c.payments = append(c.payments, p)
	})
	notice := fmt.Sprintf(`{"id":%q,"order":%q,"amount":%d,"currency":"CNY"}`, id, order.ID, p.amount)
	c.actors.Go(func() { c.notify(p, id, notice) })
}

// notify is the payment system. It is slow, tries until it is answered, and may then say it again.
func (c *car) notify(p *payment, id, notice string) {
	d := newDice(c.seed, id)
	time.Sleep(d.between(0, 6*time.Second))
	for repeats := d.IntN(3); !c.failed(); {
		switch {
		case !c.postNotice(p, id, notice):
			time.Sleep(2 * time.Second)
		case repeats == 0:
			return
		default:
			repeats--
			time.Sleep(d.between(0, 25*time.Second))
		}
	}
}

func (c *car) postNotice(p *payment, id, notice string) bool {
	request, err := signing.Secret(c.cloud.secret("notices.secret")).Post(context.Background(), apiURL+"/notices", id, []byte(notice))
	must(c.t, err)
	var receipt struct {
		Honoured, Repeat bool
		Exception        string
	}
	sent := time.Now()
	if !c.cloud.send(request, answering, &receipt) {
		return false
	}
	c.locked(func() {
		c.note("cloud", "answers notice %s: %+v", id, receipt)
		if p.answered {
			c.counts[noticeRepeat]++
		}
		p.answered, p.unplaced = true, p.unplaced || !receipt.Honoured
		// Only a restore can make the cloud forget an order, or offer one that has been paid.
		c.require(receipt.Honoured || c.counts[cloudRestore] > 0, wrongMoney, "the cloud did not honour %s: %s", p, receipt.Exception)
		if receipt.Honoured && p.stored.IsZero() {
			c.checkStored(p, sent, receipt.Repeat)
		}
	})
	return true
}

// checkStored is for a notice that has been honoured for the first time that the payment system knows of.
func (c *car) checkStored(p *payment, sent time.Time, repeat bool) {
	// A repeat's first answer was lost, and its time for leaving has been running since nobody knows when.
	if p.stored = sent; repeat {
		p.stored = opening
	}
	for _, r := range c.cloud.stored().about(c, "paid") {
		if r.Body.Reference == p.reference {
			c.witness.vouch(c.cloud, r)
			return
		}
	}
	c.require(false, wordNotKept, "the cloud honoured %s, and its disk does not have it", p)
}
