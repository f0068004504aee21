package cloud

import "context"

func (c *cloud) startImports(context.Context) error { return nil }
