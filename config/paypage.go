package config

// PayPage says where the pages for drivers and shops are served.
type PayPage struct{}

func (p *PayPage) check(*report, key) {}
