package cloud

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/baypage"
	"github.com/boomgate/boomgate/cloud/internal/paypage"
	"github.com/boomgate/boomgate/cloud/internal/phone"
)

func (c *cloud) startPhonePages(ctx context.Context) error {
	settings := c.Cloud.PayPage
	site := phone.NewSite(phone.Options{Ledger: c.api.Ledger, Checkout: c.api.Checkout, Settings: settings, Log: c.Logger})
	paypage.AddTo(site, paypage.Options{Providers: c.api.Providers, Sales: c.api.Sales})
	baypage.AddTo(site, c.api.Sales)
	c.api.PhonePages = site
	if settings.Listen == "" {
		return nil
	}
	listener, url, err := listen(nil, settings.Listen, settings.HTTPS)
	if err != nil {
		return fmt.Errorf("pay_page: %w", err)
	}
	c.addresses.PayPage = listener.Addr()
	c.Logger.Info("serving the pages for phones", "address", url)
	c.background(ctx, func(ctx context.Context) {
		if err := c.serve(ctx, listener, c.api.PhonePages); err != nil {
			c.Logger.Error("the pages for phones are no longer served at pay_page.listen", "error", err)
		}
	})
	return nil
}
