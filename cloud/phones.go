package cloud

import "context"

func (c *cloud) startPhonePages(context.Context) error { return nil }
