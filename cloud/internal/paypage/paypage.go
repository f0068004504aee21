// Package paypage serves the driver's pay page, its posters, and the shop's page.
package paypage

import (
	"embed"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/cloud/internal/sales"
)

//go:embed page words
var files embed.FS

var kit = phone.MustLoad(files)

// Options is what the pages work on, beside what their site has.
type Options struct {
	Providers *provider.Providers
	// Sales lets a lot's first page point to the bays that it has on sale. It may be nil.
	Sales *sales.Service
}

type pages struct {
	Options
	// searches is a low limit. Many phones share a carrier's address, so it counts only what could be used to trawl for cars.
	searches phone.Limit
	// key seals the cookie that says which plate a phone has typed.
	key []byte
}

// AddTo gives a site the pages under /pay/ and /shop/, and its answer to an unknown address.
func AddTo(site *phone.Site, options Options) {
	p := &pages{Options: options, searches: phone.PerMinute(site.Settings.SearchesPerMinute), key: site.Ledger.KeyFor("plate cookies")}
	for route, handle := range map[string]func(*visit) error{
		"GET /pay/{lot}":                           inLot((*visit).search),
		"GET /pay/{lot}/{$}":                       inLot((*visit).search),
		"GET /pay/{lot}/{leaf}":                    (*visit).leaf,
		"GET /pay/{lot}/lane/{gate}/{lane}":        inLot((*visit).lane),
		"GET /pay/{lot}/lane/{gate}/{lane}/poster": inLot((*visit).lanePoster),
		"GET /pay/{lot}/stay/{stay}":               inLot((*visit).showStay),
		"POST /pay/{lot}/stay/{stay}":              inLot((*visit).pay),
		"GET /pay/{lot}/order/{order}":             inLot((*visit).showOrder),
		"GET /pay/{lot}/gate/{gate}/{ticket}":      inTicket((*visit).showTicket),
		"POST /pay/{lot}/gate/{gate}/{ticket}":     inTicket((*visit).payTicket),
		"POST /pay/test/{leaf}":                    (*visit).payTest,
		"GET /shop/{token}":                        inShop((*visit).showShop),
		"POST /shop/{token}":                       inShop((*visit).validate),
		"/":                                        func(*visit) error { return ledger.ErrNotFound },
	} {
		site.Handle(route, kit, func(v *phone.Visit) error { return handle(&visit{Visit: v, pages: p, typed: v.Recall(plateCookie)}) })
	}
}

// leaf tells a lot's poster from the test checkout. Their patterns overlap, since a lot may be called "test".
func (v *visit) leaf() error {
	switch {
	case v.R.PathValue("leaf") == "poster":
		return inLot((*visit).lotPoster)(v)
	case v.R.PathValue("lot") == "test":
		return v.showTest()
	}
	return ledger.ErrNotFound
}

func inLot(handle func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if err := v.FindLot(); err != nil {
			return err
		}
		v.Home = v.Path()
		return handle(v)
	}
}
