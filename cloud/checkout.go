package cloud

import "context"

func (c *cloud) startCheckout(context.Context) error { return nil }
