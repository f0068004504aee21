package paypage_test

import (
	"net/http"
	"testing"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/paycode"
)

// ticket returns the path on an offline gate's display for 10.00, and the code that it sells.
func (p *place) ticket(c car) (path, code string) {
	key, err := p.options.Ledger.PayCodeKey(p.t.Context(), north)
	p.must(err)
	t := paycode.Ticket{Gate: north.ID, Stay: c.stay, Amount: 1000, Currency: "CNY"}
	return key.Path(north.Lot, t), key.Code(t).Spaced()
}

func TestATicketsCodeIsShownOnlyOncePaidAndAgainToADriverWhoComesBack(t *testing.T) {
	p := newPlace(t)
	c := car{ids.New(), "沪A12345"}
	path, code := p.ticket(c)
	checkout := p.phone("en").open(path).shows("This barrier is offline", "Pay 10.00 CNY").hides(code).submit()
	checkout.follow(`id="cancel"`).hides(code).follow(`id="to-fee"`).shows("Pay 10.00 CNY")
	checkout.submit().shows("Now enter this code", code, "Receipt").reload().shows(code)
	p.restart()
	p.phone("zh").open(path).shows("请输入出场码", code)

	p.record(c, fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 1000})
	p.phone("en").open(path).shows("Receipt").hides(code, "沪A12345")
	p.phone("en").open(path[:len(path)-4]).want(http.StatusNotFound, "This code cannot be used")
}

func TestADriverWhoHasPaidGetsTheCodeWithoutPayingAgain(t *testing.T) {
	p := newPlace(t)
	c := p.owing()
	path, code := p.ticket(c)
	stale := p.phone("en").open(path)
	p.phone("en").pay(c)
	stale.submit().want(http.StatusConflict, "The fee has changed", "nothing more to pay").hides(code).submit().shows(code)
}
