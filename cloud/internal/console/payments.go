package console

import (
	"net/url"

	"github.com/boomgate/boomgate/cloud/internal/api"
)

type paymentsPage struct {
	api.PaymentPage
	Fault string
	Pager pager
}

func paymentsView(v *visit) (page paymentsPage, err error) {
	page.PaymentPage, page.Fault, err = search[api.PaymentPage](v, v.inLot("payments"), v.pageQuery("method", "from", "to", "before"))
	page.Pager = v.pager("before", page.Next)
	return page, err
}

// ofLotOrAll is the query of a list that spans lots, on a page that may be one lot's.
func (v *visit) ofLotOrAll() url.Values {
	query := v.pageQuery("lot", "state", "before")
	if v.lot.ID != "" {
		query.Set("lot", v.lot.ID)
	}
	return query
}

type exceptionsPage struct {
	api.ExceptionPage
	Pager pager
}

func exceptionsView(v *visit) (exceptionsPage, error) {
	list, err := get[api.ExceptionPage](v, "/exceptions", v.ofLotOrAll())
	return exceptionsPage{list, pagerAfter(v, "before", list.Exceptions, list.More, func(e api.ListedException) string { return e.Key })}, err
}

type refundsPage struct {
	api.RefundPage
	Pager pager
}

func refundsView(v *visit) (refundsPage, error) {
	list, err := get[api.RefundPage](v, "/refunds", v.ofLotOrAll())
	return refundsPage{list, pagerAfter(v, "before", list.Refunds, list.More, func(r api.ListedRefund) string { return r.ID })}, err
}
