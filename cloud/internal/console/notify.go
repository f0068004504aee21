package console

import (
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/monitor"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

type notifyPage struct {
	monitor.View
	// The rest is for managers: messages and records name cars.
	Failed                  []ledger.Delivery
	Aside                   []ledger.Aside
	FailedPager, AsidePager pager
}

func (notifyPage) Seconds(seconds float64) time.Duration {
	return time.Duration(seconds) * time.Second
}

func (p notifyPage) LoadPercent() int { return int(math.Round(p.LoadFactor * 100)) }

// Excerpt is the start of a record, whose bytes may be anything.
func (notifyPage) Excerpt(record []byte) string { return startOf(record, 300) }

// Editable is as much of a record as could be a notice.
func (notifyPage) Editable(record []byte) string { return startOf(record, orders.MaxNoticeSize) }

func startOf(record []byte, letters int) string {
	return strings.ToValidUTF8(fmt.Sprintf("%.*s", letters, record), "\uFFFD")
}

func notifyView(v *visit) (page notifyPage, err error) {
	if page.View, err = get[monitor.View](v, "/notify", nil); err != nil || !v.actor.Role.Includes(access.Manager) {
		return page, err
	}
	from := func(parameter string) url.Values {
		return url.Values{"before": {v.parameter(parameter)}, "limit": {strconv.Itoa(pageSize)}}
	}
	failed, err := get[struct {
		Deliveries []ledger.Delivery
		More       bool
	}](v, "/deliveries", from("failed"))
	if err != nil {
		return page, err
	}
	aside, err := get[struct {
		Records []ledger.Aside
		More    bool
	}](v, "/set-aside", from("aside"))
	page.Failed, page.Aside = failed.Deliveries, aside.Records
	page.FailedPager = pagerAfter(v, "failed", page.Failed, failed.More, func(d ledger.Delivery) string { return strconv.FormatInt(d.N, 10) })
	page.AsidePager = pagerAfter(v, "aside", page.Aside, aside.More, func(a ledger.Aside) string { return a.Key })
	return page, err
}
