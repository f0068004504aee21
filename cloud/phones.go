package cloud

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/paypage"
	"github.com/boomgate/boomgate/internal/web"
)

func (c *cloud) startPhonePages(ctx context.Context) (err error) {
	settings := c.Cloud.PayPage
	c.api.PhonePages, err = paypage.New(paypage.Options{
		Ledger: c.api.Ledger, Providers: c.api.Providers, Checkout: c.api.Checkout, Settings: settings, Log: c.Logger,
	})
	if err != nil || settings.Listen == "" {
		return err
	}
	listener, err := web.Listen(settings.Listen)
	if err != nil {
		return fmt.Errorf("pay_page: %w", err)
	}
	c.addresses.PayPage = listener.Addr()
	c.Logger.Info("serving the pages for phones", "address", "http://"+listener.Addr().String())
	c.background(ctx, func(ctx context.Context) {
		if err := web.Serve(ctx, listener, c.api.PhonePages); err != nil {
			c.Logger.Error("the pages for phones are no longer served at pay_page.listen", "error", err)
		}
	})
	return nil
}
