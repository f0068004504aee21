package config

// Checkout says where drivers are sent to pay.
type Checkout struct{}

func (c *Checkout) check(*report, key) {}
