package cloud

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func (c *cloud) startCheckout(context.Context) error {
	if c.Cloud.Checkout.Driver != config.TestCheckout {
		return nil
	}
	if err := checkPrivate(c.Cloud.Listen); err != nil {
		return err
	}
	c.alarms.Raise(alarm.Alarm{Code: alarm.TestCheckout, Severity: alarm.Warning, Text: "The test checkout is on: stays are marked paid, and no money is taken."})
	c.api.Checkout = &checkout.Service{Ledger: c.api.Ledger, Intake: c.api.Intake}
	return nil
}

// checkPrivate keeps the test checkout from other computers. An empty address is not listened on.
func checkPrivate(addresses ...string) error {
	for _, address := range addresses {
		host, _, _ := net.SplitHostPort(address)
		if ip, _ := netip.ParseAddr(host); address != "" && host != "localhost" && !ip.IsLoopback() {
			return fmt.Errorf("checkout.driver: the test checkout takes no money, so it runs only on loopback addresses, and %s is not one", address)
		}
	}
	return nil
}
