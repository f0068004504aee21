package cloud

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/checkout/platform"
	"github.com/boomgate/boomgate/cloud/internal/checkout/reconcile"
	"github.com/boomgate/boomgate/cloud/internal/checkout/stripe"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/web"
)

func (c *cloud) startCheckout(ctx context.Context) error {
	c.lead(ctx, func(ctx context.Context) { c.api.Ledger.KeepReviewing(ctx, c.Logger) })
	c.api.Reconciler = reconcile.Reconciler{Ledger: c.api.Ledger}
	if c.Cloud.Checkout.Driver == "" {
		c.lead(ctx, func(ctx context.Context) { checkout.WatchRefunds(ctx, c.api.Ledger, c.alarms, c.Logger) })
		return nil
	}
	system, err := c.paymentSystem(ctx)
	if err != nil {
		return fmt.Errorf("checkout.%w", err)
	}
	c.api.Checkout = checkout.New(checkout.Options{
		Settings: c.Cloud.Checkout, System: system, Ledger: c.api.Ledger, Intake: c.api.Intake, Alarms: c.alarms, Log: c.Logger,
	})
	c.api.Reconciler.Checkout = c.api.Checkout
	c.api.Daily = &reconcile.Daily{Reconciler: c.api.Reconciler}
	c.lead(ctx, c.api.Checkout.Run)
	c.lead(ctx, c.api.Daily.Run)
	return nil
}

// paymentSystem's errors begin with the key at fault.
func (c *cloud) paymentSystem(ctx context.Context) (checkout.System, error) {
	warn := func(text string) {
		c.alarms.Raise(alarm.Alarm{Code: alarm.TestCheckout, Severity: alarm.Warning, Text: text})
	}
	switch settings := c.Cloud.Checkout; settings.Driver {
	case config.CheckoutStripe:
		system, err := stripe.New(settings)
		if err == nil && !system.Live() {
			warn("Stripe's key is a test key: stays are marked paid, and no money is taken.")
		}
		return system, err
	case config.CheckoutPlatform:
		return platform.New(settings)
	default:
		if err := c.checkHarmless(ctx); err != nil {
			return nil, fmt.Errorf("driver: the test checkout takes no money, so %w", err)
		}
		warn("The test checkout is on: stays are marked paid, and no money is taken.")
		return checkout.Pretend{}, nil
	}
}

// checkHarmless keeps the test checkout from other computers, and from a ledger that is in real use.
func (c *cloud) checkHarmless(ctx context.Context) error {
	if settings := c.Cloud.Checkout; settings.Driver != config.CheckoutTest || !settings.TakesNoMoney {
		return errors.New(`it needs both driver = "test" and takes_no_money = true`)
	}
	for _, address := range []string{c.Cloud.Listen, c.Cloud.PayPage.Listen} {
		if address != "" && !web.OnLoopback(address) {
			return fmt.Errorf("it runs only on loopback addresses, and %s is not one", address)
		}
	}
	other, err := c.api.Ledger.OtherDriver(ctx, string(config.CheckoutTest))
	switch {
	case err != nil:
		return fmt.Errorf("it does not run on a ledger that cannot be read: %w", err)
	case other != "":
		return fmt.Errorf("it does not run on a ledger that has sent drivers to the %s checkout; give it a ledger of its own", other)
	}
	return nil
}
